import { QuorateError } from '@quorate/engine-api/basics'
import { type Pool, rankPools, totalStake } from '@quorate/praos/stake'
import { checkCount, maxCommitteeSize } from './ranges.js'

/** An epoch's pools, divided into those that always vote and those that enter the lottery. */
export interface Split<P extends Pool = Pool> {
  /** The target number of seats, n. */
  readonly size: number
  /** The pools with stake, largest first and then by ascending id. A pool's index here is its voter number. */
  readonly pools: readonly P[]
  /** n1. This many of the first pools hold one seat each, which weighs their stake. */
  readonly persistentSeats: number
  /** n2, which is `size - persistentSeats` and at least 1. Each weighs `lotteryStake / lotterySeats`. */
  readonly lotterySeats: number
  readonly persistentStake: bigint
  /** The stake of the other pools, rho. If it is zero, no lottery is held. */
  readonly lotteryStake: bigint
  readonly totalStake: bigint
}

/**
 * The pools that have stake, in voter order.
 *
 * Departure: the spec leaves ties and pools with no stake open. Ties go by ascending id; the others are dropped.
 */
export function rankVoters<P extends Pool>(pools: readonly P[]): P[] {
  const ranked = rankPools(pools)
  while (ranked.at(-1)?.stake === 0n) ranked.pop()
  if (ranked.length === 0) throw new QuorateError('no-stake', 'pools: expected at least one pool with stake')
  return ranked
}

/** `splitCommittee` for pools that `rankVoters` returned, so that many sizes can share one sort. */
export function splitRanked<P extends Pool>(pools: readonly P[], size: number): Split<P> {
  checkCount('size', size, 1, maxCommitteeSize)
  const total = totalStake(pools)
  let remaining = total
  let persistentSeats = 0
  for (const { stake } of pools) {
    // The spec's (1 - S/rho)^2 >= (n - i) / (n - i + 1), without division. It always holds at i = n.
    const open = BigInt(size - persistentSeats)
    const after = remaining - stake
    if (open * after * after >= (open - 1n) * remaining * remaining) break
    remaining = after
    persistentSeats++
  }
  return {
    size,
    pools,
    persistentSeats,
    lotterySeats: size - persistentSeats,
    persistentStake: total - remaining,
    lotteryStake: remaining,
    totalStake: total,
  }
}

/**
 * Gives the largest pools persistent seats, and leaves the rest of `size` seats to the lottery. The order of
 * `pools` does not matter. Throws `out-of-range`, `no-stake`, `bad-pool-id`, `bad-stake` or `repeated-pool`.
 */
export function splitCommittee<P extends Pool>(pools: readonly P[], size: number): Split<P> {
  return splitRanked(rankVoters(pools), size)
}
