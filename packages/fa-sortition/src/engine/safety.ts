import { SettingsError } from '@quorate/engine-api/settings'
import { compareFractions, type Fraction, formatFraction, formatPercent } from '@quorate/praos/exact'
import type { Pool } from '@quorate/praos/stake'
import { WeightBounds } from '../planner/bounds.js'
import { quorumAbove } from '../planner/quorum.js'
import { firstPassing } from '../sortition/poisson.js'
import { type Split, splitRanked } from '../sortition/split.js'
import type { PerasSettings } from './settings.js'

/** A quorum and what it must withstand. */
export type Threat = Pick<PerasSettings, 'quorum' | 'adversary' | 'failureProbability'>

function conflictBound(split: Split, { adversary, failureProbability }: Threat): Fraction {
  return new WeightBounds(split, failureProbability).conflict(adversary)
}

/** Whether the adversary gets two certificates in a round with at most the failure probability. */
export function isSafe(split: Split, threat: Threat): boolean {
  return compareFractions(threat.quorum, conflictBound(split, threat)) > 0
}

/** The size at which every one of these pools is persistent and no lottery is held. */
export function sizeForAll(ranked: readonly Pool[]): number {
  return ranked.length + 1
}

/** The size at which committees of these ranked pools become safe, by bisection, or `undefined` if none is. */
export function smallestSafeSize(ranked: readonly Pool[], threat: Threat): number | undefined {
  const safeAt = (size: number): boolean => isSafe(splitRanked(ranked, size), threat)
  return safeAt(sizeForAll(ranked))
    ? 1 + firstPassing(ranked.length, (below) => safeAt(below + 1))
    : undefined
}

/** Throws `unsafe-quorum`, with the settings that would be safe. */
export function checkQuorum(split: Split, threat: Threat): void {
  if (isSafe(split, threat)) return
  const quorum = quorumAbove(conflictBound(split, threat))
  const size = smallestSafeSize(split.pools, threat)
  const remedies = [
    ...(quorum ? [`a quorum of at least ${formatPercent(quorum)}`] : []),
    ...(size ? [`a committeeSize of ${size}`] : []),
  ]
  throw new SettingsError(
    'unsafe-quorum',
    ['quorum'],
    `at ${formatPercent(threat.quorum)} and size ${split.size}, an adversary with ${formatPercent(threat.adversary)} of the stake ` +
      `could get two certificates in a round with a chance above ${formatFraction(threat.failureProbability)}; ` +
      `use ${remedies.join(' or ') || 'both a higher quorum and a larger committeeSize'}`,
  )
}
