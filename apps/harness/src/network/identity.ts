import { digestId, type Id } from '@quorate/engine-api/basics'

/** What two nodes, or a node and its store, must have in common. */
export interface NetworkIdentity {
  readonly engine: string
  readonly genesis: Id
  /** A digest of the engine's settings, since a genesis block need not commit to all of them. */
  readonly settings: Id
  /** A digest of the application's first state. */
  readonly application: Id
}

/** The same whatever the order of keys, the quotes around numbers, and the case or prefix of hex. */
export function settingsDigest(settings: unknown): Id {
  const canonical = JSON.stringify(settings, (_key, value: unknown) => {
    if (typeof value === 'number') return String(value)
    if (typeof value === 'string') {
      return /^(0x)?[\da-f]{32,}$/i.test(value) ? value.toLowerCase().replace('0x', '') : value
    }
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
    return Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)))
  })
  return digestId(new TextEncoder().encode(canonical))
}

/** The first way in which `theirs` is another network, in words. It may be anything that a peer sent. */
export function describeMismatch(ours: NetworkIdentity, theirs: unknown): string | undefined {
  for (const part of ['engine', 'genesis', 'settings', 'application'] as const) {
    const found = (theirs as Partial<Record<string, unknown>> | null | undefined)?.[part]
    if (found === ours[part]) continue
    return `other ${part}: ${typeof found === 'string' ? found.slice(0, 130) : 'none'}, where ours is ${ours[part]}`
  }
  return undefined
}
