import { Poisson } from './poisson.js'
import { checkAmount, checkCount, maxCommitteeSize } from './ranges.js'

/** One candidate's part in the lottery. It wins `lotterySeats * stake / lotteryStake` seats on average. */
export interface Candidacy {
  /** The target number of lottery seats, n2, at most 2^24. */
  readonly lotterySeats: number
  readonly stake: bigint
  /** The stake of all candidates together, rho, below 2^512. */
  readonly lotteryStake: bigint
}

const sigmaRange = 1n << 256n
const maxSigma = sigmaRange - 1n

/** The distribution of a candidate's seats. Throws `out-of-range`. */
export function seatDistribution({ lotterySeats, stake, lotteryStake }: Candidacy): Poisson {
  checkCount('lotterySeats', lotterySeats, 0, maxCommitteeSize)
  checkAmount('lotteryStake', lotteryStake)
  checkAmount('stake', stake, lotteryStake)
  return new Poisson({ numerator: BigInt(lotterySeats) * stake, denominator: lotteryStake || 1n })
}

/** `countSeats` for one candidate. It keeps the candidate's thresholds, so each later sigma is a lookup. */
export function seatCounter(candidacy: Candidacy): (sigma: bigint) => number {
  const seats = seatDistribution(candidacy)
  return (sigma) => {
    checkAmount('sigma', sigma, maxSigma)
    return seats.quantile({ numerator: sigma, denominator: sigmaRange })
  }
}

/**
 * The seats that a 256-bit `sigma` wins: exactly the k with P(k - 1) <= sigma / 2^256 < P(k), where P is the
 * Poisson distribution function of the candidate's mean. Throws `out-of-range`.
 *
 * Departure: this is the rule of the spec's prose. Its appendix gives one seat fewer, and caps the count at n2.
 */
export function countSeats(draw: Candidacy & { readonly sigma: bigint }): number {
  return seatCounter(draw)(draw.sigma)
}
