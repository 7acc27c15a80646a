import { QuorateError } from '@quorate/engine-api/basics'
import { bech32, hex } from '@scure/base'

/** A pool's 28-byte key hash as 56 lower-case hex digits. Ids compare as strings as their bytes do. */
export type PoolId = string

const poolIdBytes = 28
const canonical = /^[0-9a-f]{56}$/

/** Whether a value is a `PoolId` in its one spelling. */
export function isPoolId(value: unknown): value is PoolId {
  return typeof value === 'string' && canonical.test(value)
}

function fromBech32(text: string): PoolId | undefined {
  const decoded = bech32.decodeUnsafe(text)
  const bytes = decoded?.prefix === 'pool' ? bech32.fromWordsUnsafe(decoded.words) : undefined
  return bytes?.length === poolIdBytes ? hex.encode(bytes) : undefined
}

/**
 * Reads a pool id in either case: bech32 (`pool1...`), or hex that may follow `0x` or PostgreSQL's `\x`.
 * Throws `bad-pool-id`.
 */
export function parsePoolId(text: string): PoolId {
  if (canonical.test(text)) return text
  const lower = text.toLowerCase()
  const isBech32 = lower.startsWith('pool1')
  const poolId = isBech32 ? fromBech32(lower) : lower.replace(/^[0\\]x/, '')
  if (isPoolId(poolId)) return poolId
  const expected = isBech32
    ? 'a bech32 pool id of 56 characters with a valid checksum'
    : 'a pool id of 56 hex digits, or pool1...'
  throw new QuorateError('bad-pool-id', `expected ${expected}, got ${JSON.stringify(text.slice(0, 70))}`)
}

/** A pool id as explorers show it: `pool1...` (CIP-5). */
export function poolIdToBech32(poolId: PoolId): string {
  return bech32.encodeFromBytes('pool', hex.decode(poolId))
}
