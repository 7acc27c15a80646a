import { present, QuorateError } from '@quorate/engine-api/basics'
import { type Fraction, fraction } from '@quorate/praos/exact'
import type { Pool, PoolId } from '@quorate/praos/stake'
import { all, none } from '../sortition/ranges.js'
import { seatDistribution } from '../sortition/seats.js'
import { splitCommittee } from '../sortition/split.js'

/** One pool's place in a committee. */
export interface PoolOdds {
  readonly status: 'persistent' | 'lottery' | 'no-stake'
  readonly stake: bigint
  /** From 1 for the largest pool, or `null` for a pool with no stake. */
  readonly rank: number | null
  /** What each of its seats weighs, as a share of all stake. */
  readonly seatWeight: Fraction
  readonly meanSeats: Fraction
  /** Its chance in one election of each number of seats, to within 2^-250. */
  readonly chances: Readonly<Record<'none' | 'one' | 'two' | 'more', Fraction>>
}

const bits = 256
const never = { none, one: none, two: none, more: none }

/** A pool's status in a committee of `size`, and its chances of seats. Throws `unknown-pool`. */
export function poolOdds(pools: readonly Pool[], size: number, poolId: PoolId): PoolOdds {
  const split = splitCommittee(pools, size)
  const { lotterySeats, lotteryStake, totalStake } = split
  if (!pools.some((pool) => pool.poolId === poolId)) {
    throw new QuorateError('unknown-pool', `pool ${poolId} is not in the stake distribution`)
  }
  const rank = split.pools.findIndex((pool) => pool.poolId === poolId) + 1
  if (rank === 0) {
    return {
      status: 'no-stake',
      stake: 0n,
      rank: null,
      seatWeight: none,
      meanSeats: none,
      chances: { ...never, none: all },
    }
  }
  const { stake } = present(split.pools[rank - 1])
  if (rank <= split.persistentSeats) {
    const seatWeight = fraction(stake, totalStake)
    return { status: 'persistent', stake, rank, seatWeight, meanSeats: all, chances: { ...never, one: all } }
  }
  const seats = seatDistribution({ lotterySeats, stake, lotteryStake })
  const one = 1n << BigInt(bits)
  const atMost = (k: number): bigint => seats.atMost(k, bits).high
  const exactly = (k: number): Fraction => fraction(atMost(k) - atMost(k - 1), one)
  return {
    status: 'lottery',
    stake,
    rank,
    seatWeight: fraction(lotteryStake, BigInt(lotterySeats) * totalStake),
    meanSeats: fraction(BigInt(lotterySeats) * stake, lotteryStake),
    chances: { none: exactly(0), one: exactly(1), two: exactly(2), more: fraction(one - atMost(2), one) },
  }
}
