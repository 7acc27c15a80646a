import { isIPv6 } from 'node:net'
import { QuorateError } from '@quorate/engine-api/basics'

/** A TCP address. */
export interface Address {
  readonly host: string
  readonly port: number
}

/** The default for every socket that a node listens on. */
export const loopback = '127.0.0.1'

/** Reads `HOST:PORT`, `[IPv6]:PORT` or either part alone, taking the other from `defaults`. */
export function parseAddress(text: string, defaults: Address): Address {
  const spelled = /^\d+$/.test(text) ? `:${text}` : isIPv6(text) ? `[${text}]` : text
  const parts = /^(?:\[([\da-f:.]+)\]|([\w.-]*))(?::(\d+))?$/i.exec(spelled)
  const port = Number(parts?.[3] ?? defaults.port)
  if (!parts || port > 65_535) {
    throw new QuorateError('bad-address', `expected HOST:PORT, a host or a port up to 65535, got ${text}`)
  }
  return { host: parts[1] || parts[2] || defaults.host, port }
}

/** `HOST:PORT`, as a URL spells it. */
export function formatAddress({ host, port }: Address): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`
}
