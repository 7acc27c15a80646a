import { QuorateError } from '@quorate/engine-api/basics'
import { isPoolId, type PoolId } from './pool-id.js'

/** A pool and its active stake. Functions that take pools keep any further fields. */
export interface Pool {
  readonly poolId: PoolId
  readonly stake: bigint
}

/** A voting key as a pool published it. Nothing about it has been checked. */
export interface RegisteredKey {
  /** 96 bytes. */
  readonly publicKey: Uint8Array
  /** The proof of possession, 48 bytes. */
  readonly proof: Uint8Array
  /** The epoch from which its age counts, if that is known. */
  readonly registeredEpoch?: number
}

/** A pool with its voting key, if it has one. */
export interface KeyedPool extends Pool {
  readonly key?: RegisteredKey
}

/** The largest stake of one pool: Cardano's `coin` has 64 bits. */
export const maxStake = 2n ** 64n - 1n

/** Throws `bad-pool-id`, `bad-stake` or `repeated-pool`, naming the first pool at fault. */
export function checkPools(pools: readonly Pool[]): void {
  const seen = new Set<PoolId>()
  pools.forEach(({ poolId, stake }, index) => {
    if (!isPoolId(poolId)) {
      throw new QuorateError(
        'bad-pool-id',
        `pools[${index}].poolId: expected 56 lower-case hex digits (see parsePoolId), got ${String(poolId)}`,
      )
    }
    if (typeof stake !== 'bigint' || stake < 0n || stake > maxStake) {
      throw new QuorateError(
        'bad-stake',
        `pools[${index}].stake: expected a bigint from 0 to 2^64 - 1, got the ${typeof stake} ${stake}`,
      )
    }
    if (seen.add(poolId).size <= index) {
      throw new QuorateError('repeated-pool', `pools[${index}]: pool ${poolId} is listed twice`)
    }
  })
}

/** Orders pools as `rankPools` does, for those that are checked already, as a snapshot's are. */
export function byRank(left: Pool, right: Pool): number {
  if (left.stake > right.stake) return -1
  if (left.stake < right.stake) return 1
  return left.poolId < right.poolId ? -1 : 1
}

/** The pools by stake descending, then id ascending, as a new list. Throws as `checkPools` does. */
export function rankPools<P extends Pool>(pools: readonly P[]): P[] {
  checkPools(pools)
  return pools.toSorted(byRank)
}

/** The stake of all the pools together. */
export function totalStake(pools: readonly Pool[]): bigint {
  let total = 0n
  for (const { stake } of pools) total += stake
  return total
}
