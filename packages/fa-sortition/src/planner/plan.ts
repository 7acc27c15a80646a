import {
  addFractions,
  compareFractions,
  type Fraction,
  fraction,
  integerRoot,
  subtractFractions,
} from '@quorate/praos/exact'
import { type Pool, totalStake } from '@quorate/praos/stake'
import { all, checkFraction, checkShare, none } from '../sortition/ranges.js'
import { rankVoters, type Split, splitRanked } from '../sortition/split.js'
import { certificateBytes } from '../voting/format.js'
import { type Seating, WeightBounds } from './bounds.js'
import { judgeQuorum, type QuorumRange, quorumRange, survivedAbstention } from './quorum.js'

/** What a committee must withstand. Shares are of the total stake. */
export interface Assumptions {
  readonly adversary: Fraction
  /** Honest stake that does not vote. */
  readonly offline: Fraction
  /** The chance, in one election, that any one bound may fail. */
  readonly failureProbability: Fraction
  /** A quorum that the network has in mind, to judge beside the ranges. */
  readonly quorum?: Fraction
}

/** How one scheme fares at one size. */
export interface SchemePlan {
  /** Safe means that the adversary cannot make a certificate alone. */
  readonly leios: QuorumRange
  /** Safe means that the adversary cannot get two conflicting certificates. */
  readonly peras: QuorumRange
  /** The abstaining share that the assumed `quorum` survives; `null` if it is out of reach or none was given. */
  readonly alpha: Fraction | null
  /** The mean number of pools that vote in an election. */
  readonly voters: number
  /** The size of a certificate with that many voters, for a 32-byte message. */
  readonly certificateBytes: number
}

/** Both schemes at one size. Weights are shares of the total stake. */
export interface SizePlan {
  readonly size: number
  readonly persistentSeats: number
  /** Zero if no stake is left for a lottery. */
  readonly lotterySeats: number
  readonly persistentStake: bigint
  readonly persistentWeight: Fraction
  /** Of the total weight, rounded down to 18 decimal places. */
  readonly standardDeviation: Fraction
  /** The spec's "1 ppm tail", always at one in a million. It is the lottery weight that remains, not that lost. */
  readonly publishedTail: Fraction
  /** How far the total weight falls below 1 at the failure probability. */
  readonly shortfall: Fraction
  /** How far it rises above 1. */
  readonly excess: Fraction
  readonly faitAccompli: SchemePlan
  /** The `size` largest pools, each weighing its stake, with no lottery. */
  readonly topN: SchemePlan & { readonly seatedWeight: Fraction }
}

const onePerMillion = { numerator: 1n, denominator: 1_000_000n }
const unit = 10n ** 18n

/** The mean number of candidates with a seat. 12x / (12 + 6x + x^2) is within 0.1% of 1 - e^-x for x <= 1. */
function meanLotteryVoters({ pools, persistentSeats, lotterySeats, lotteryStake }: Split): number {
  const one = 1n << 24n
  const scale = BigInt(lotterySeats) * one
  let voters = one / 2n
  for (const { stake } of pools.slice(persistentSeats)) {
    const x = (stake * scale) / lotteryStake
    voters += (12n * one * x) / (12n * one + 6n * x + (x * x) / one)
  }
  return Number(voters / one)
}

function planScheme(
  bounds: WeightBounds,
  { adversary, offline, quorum }: Assumptions,
  persistentVoters: number,
  lotteryVoters: number,
): SchemePlan {
  const abstaining = addFractions(adversary, offline)
  return {
    leios: quorumRange(bounds, bounds.forgery(adversary), abstaining),
    peras: quorumRange(bounds, bounds.conflict(adversary), abstaining),
    alpha: quorum ? survivedAbstention(bounds, quorum) : null,
    voters: persistentVoters + lotteryVoters,
    certificateBytes: certificateBytes(persistentVoters, lotteryVoters),
  }
}

function planSize(split: Split, assumptions: Assumptions): SizePlan {
  const { size, persistentSeats, lotterySeats, persistentStake, lotteryStake } = split
  const bounds = new WeightBounds(split, assumptions.failureProbability)
  const seated = split.pools.slice(0, size)
  const topN: Seating = { ...split, persistentStake: totalStake(seated), lotteryStake: 0n }
  const variance = (lotteryStake * unit) ** 2n / (BigInt(lotterySeats) * split.totalStake ** 2n)
  return {
    size,
    persistentSeats,
    lotterySeats: lotteryStake > 0n ? lotterySeats : 0,
    persistentStake,
    persistentWeight: fraction(persistentStake, split.totalStake),
    standardDeviation: fraction(integerRoot(variance, 2n), unit),
    // Departure: the spec plans with this figure as if it were the shortfall. It is reported, and not used.
    publishedTail: new WeightBounds(split, onePerMillion).lowLotteryWeight,
    shortfall: bounds.shortfall,
    excess: bounds.excess,
    faitAccompli: planScheme(bounds, assumptions, persistentSeats, meanLotteryVoters(split)),
    topN: {
      seatedWeight: fraction(topN.persistentStake, split.totalStake),
      ...planScheme(new WeightBounds(topN, assumptions.failureProbability), assumptions, seated.length, 0),
    },
  }
}

/** Plans a Fait Accompli and a top-N committee of each size. Throws as `splitCommittee` does. */
export function planCommittees(
  pools: readonly Pool[],
  sizes: readonly number[],
  assumptions: Assumptions,
): SizePlan[] {
  const { adversary, offline, quorum } = assumptions
  checkShare('adversary', adversary)
  checkFraction(
    'offline',
    offline,
    none,
    subtractFractions(all, adversary),
    'a share from 0 to 1 - adversary',
  )
  if (quorum) checkShare('quorum', quorum)
  const ranked = rankVoters(pools)
  return sizes.map((size) => planSize(splitRanked(ranked, size), assumptions))
}

/** A scheme and size, with the quorums that are safe and live there. */
export interface Recommendation {
  readonly scheme: 'faitAccompli' | 'topN'
  readonly size: number
  readonly min: Fraction
  readonly max: Fraction
}

/**
 * The smallest planned committee that has a safe and live quorum, or for which `quorum` is one. If both schemes do,
 * it is the one with the wider range, and at a tie top-N, whose certificates are smaller. `null` if there is none.
 */
export function recommend(
  plans: readonly SizePlan[],
  protocol: 'leios' | 'peras',
  quorum?: Fraction,
): Recommendation | null {
  const candidates = plans.flatMap((plan) =>
    (['topN', 'faitAccompli'] as const).flatMap((scheme) => {
      const suitable = plan[scheme][protocol]
      const fits = !quorum || judgeQuorum(suitable, quorum) === 'safe-and-live'
      return suitable.range && fits ? [{ scheme, size: plan.size, ...suitable.range }] : []
    }),
  )
  const widthOf = ({ min, max }: Recommendation): Fraction => subtractFractions(max, min)
  candidates.sort((left, right) => left.size - right.size || compareFractions(widthOf(right), widthOf(left)))
  return candidates[0] ?? null
}
