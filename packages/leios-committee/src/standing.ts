import { QuorateError } from '@quorate/engine-api/basics'
import type { Bls } from '@quorate/praos/bls'
import { type KeyedPool, type Pool, type PoolId, rankPools, totalStake } from '@quorate/praos/stake'
import { judgePools, type KeyRules, type KeyState, keyStateUnder, maxSeats } from './committee.js'
import { checkWhole } from './parameters.js'

/** Where one pool stands against the committee's cut-off, while all other stake stays as it is. */
export interface Standing extends Pool, KeyState {
  /** Its place among all pools, from 0. */
  readonly rank: number
  /** The same number, if it is seated. */
  readonly seat?: number
  readonly seatCount: number
  readonly totalStake: bigint
  /** The stake of the last seat. */
  readonly cutOffStake: bigint
  /** If it is seated: the most stake that it can lose and stay so. */
  readonly stakeToSpare?: bigint
  /** If it is not: the least stake that it must gain to be seated. */
  readonly stakeNeeded?: bigint
}

/** The least stake with which a pool ranks above its rival. */
function stakeToOutrank(poolId: PoolId, rival: Pool | undefined): bigint {
  if (rival === undefined) return 0n
  return poolId < rival.poolId ? rival.stake : rival.stake + 1n
}

/** One pool's seat, distance from the cut-off and key. It checks no other pool's proof. Throws `unknown-pool`. */
export function findStanding(
  bls: Bls | undefined,
  pools: readonly KeyedPool[],
  options: KeyRules & { readonly poolId: PoolId; readonly size: number },
): Standing {
  const { poolId, profile } = options
  const ranked = rankPools(pools)
  const seatCount = Math.min(checkWhole('size', options.size, 1, maxSeats), ranked.length)
  const rank = ranked.findIndex((pool) => pool.poolId === poolId)
  const pool = ranked[rank]
  if (pool === undefined)
    throw new QuorateError('unknown-pool', `pool ${poolId} is not in the stake distribution`)
  const lastSeated = ranked[seatCount - 1]
  const distance =
    rank < seatCount
      ? { seat: rank, stakeToSpare: pool.stake - stakeToOutrank(poolId, ranked[seatCount]) }
      : { stakeNeeded: stakeToOutrank(poolId, lastSeated) - pool.stake }
  return {
    poolId,
    stake: pool.stake,
    rank,
    seatCount,
    totalStake: totalStake(pools),
    cutOffStake: lastSeated?.stake ?? 0n,
    ...distance,
    ...judgePools(bls, [pool], profile).map(keyStateUnder(options))[0],
  }
}
