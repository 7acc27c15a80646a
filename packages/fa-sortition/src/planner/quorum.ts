import { compareFractions, type Fraction, floorTimes, fraction } from '@quorate/praos/exact'
import { firstPassing } from '../sortition/poisson.js'
import type { WeightBounds } from './bounds.js'

/** Quorums and abstaining shares are advised in hundredths of a percent, rounded to the cautious side. */
const steps = 10_000n

/** The quorums that suit one protocol on one committee. All are shares of the total stake. */
export interface QuorumRange {
  /** Exactly: a quorum is safe if it is above this. */
  readonly safeAbove: Fraction
  /** Exactly: a quorum is live, with the adversary and the offline stake abstaining, if it is at most this. */
  readonly liveUpTo: Fraction
  /** The lowest safe quorum, or `null` if not even 100% is safe. */
  readonly lowestSafe: Fraction | null
  /** The quorums that are both safe and live, or `null` if there is none. */
  readonly range: { readonly min: Fraction; readonly max: Fraction } | null
  /** The abstaining share that `lowestSafe` survives, or `null` if it is out of reach with everyone voting. */
  readonly alpha: Fraction | null
}

/** The first advised quorum above a bound, or `null` if that is over 100%. */
export function quorumAbove(bound: Fraction): Fraction | null {
  const next = floorTimes(bound, steps) + 1n
  return next <= steps ? fraction(next, steps) : null
}

/** The largest share that can abstain with `quorum` still reached, alpha, or `null` if not even 0 can. */
export function survivedAbstention(bounds: WeightBounds, quorum: Fraction): Fraction | null {
  const fatal = firstPassing(
    Number(steps) + 1,
    (step) => compareFractions(bounds.turnout(fraction(BigInt(step), steps)), quorum) < 0,
  )
  return fatal > 0 ? fraction(BigInt(fatal - 1), steps) : null
}

/** Sets a protocol's safety bound against the turnout that is left while `abstaining` does not vote. */
export function quorumRange(bounds: WeightBounds, safeAbove: Fraction, abstaining: Fraction): QuorumRange {
  const liveUpTo = bounds.turnout(abstaining)
  const min = quorumAbove(safeAbove)
  const max = fraction(floorTimes(liveUpTo, steps), steps)
  return {
    safeAbove,
    liveUpTo,
    lowestSafe: min,
    range: min && compareFractions(min, max) <= 0 ? { min, max } : null,
    alpha: min && survivedAbstention(bounds, min),
  }
}

/** Where one quorum stands against a protocol's exact bounds. One that is neither safe nor live is `unsafe`. */
export function judgeQuorum(
  { safeAbove, liveUpTo }: QuorumRange,
  quorum: Fraction,
): 'unsafe' | 'not-live' | 'safe-and-live' {
  if (compareFractions(quorum, safeAbove) <= 0) return 'unsafe'
  return compareFractions(quorum, liveUpTo) <= 0 ? 'safe-and-live' : 'not-live'
}
