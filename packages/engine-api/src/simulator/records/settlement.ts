import type { BlockRecord } from './blocks.js'

/** At `atMs`, some weight came to lie on the first `covers` blocks of a chain. */
interface Gain {
  readonly atMs: number
  readonly covers: number
  readonly weight: bigint
}

function byFinality(chain: readonly BlockRecord[]): number[] {
  const times: number[] = []
  let earliestMs = Number.POSITIVE_INFINITY
  for (const { finalMs } of chain.toReversed()) {
    earliestMs = Math.min(earliestMs, finalMs ?? earliestMs)
    if (Number.isFinite(earliestMs)) times.push(earliestMs)
  }
  return times.reverse()
}

function byWeight(chain: readonly BlockRecord[], needed: bigint): number[] {
  const gains = chain.flatMap(({ weight, seenMs, adoptedMs, boosts }, index): Gain[] => [
    { atMs: adoptedMs ?? seenMs, covers: index, weight },
    ...boosts.map((boost) => ({ ...boost, covers: index + 1 })),
  ])
  const times: number[] = []
  const endingAt = new Map<number, bigint>()
  // The weight on the first block that is not yet settled.
  let onTop = 0n
  for (const { atMs, covers, weight } of gains.sort((left, right) => left.atMs - right.atMs)) {
    if (covers <= times.length) continue
    endingAt.set(covers, (endingAt.get(covers) ?? 0n) + weight)
    onTop += weight
    while (onTop > 0n && onTop >= needed) onTop -= endingAt.get(times.push(atMs)) ?? 0n
  }
  return times
}

/**
 * When each block of a chain was first final or, with no finality, first lay under `weight`. The list
 * ends with the last block that is settled.
 */
export function settlementTimes(chain: readonly BlockRecord[], finality: boolean, weight: bigint): number[] {
  return finality ? byFinality(chain) : byWeight(chain, weight)
}
