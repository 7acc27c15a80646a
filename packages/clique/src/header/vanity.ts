import { vanityBytes } from './extra-data.js'
import { readInteger, readList, readPrefix } from './rlp.js'

/** The client and version that geth's default vanity names, such as `geth 1.8.15`. Anyone can write these. */
export function clientInVanity(extraData: Uint8Array): string | undefined {
  const vanity = extraData.subarray(0, Math.min(vanityBytes, readPrefix(extraData, 0)?.end ?? 0))
  const [version, name] = readList(vanity, 4) ?? []
  if (!version || !name || version.end - version.start > 3) return undefined
  const client = new TextDecoder().decode(vanity.subarray(name.start, name.end))
  const packed = Number(readInteger(vanity, version))
  return /^[\w-]+$/.test(client)
    ? `${client} ${packed >> 16}.${(packed >> 8) & 0xff}.${packed & 0xff}`
    : undefined
}
