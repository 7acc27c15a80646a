import {
  addFractions as add,
  bitLength,
  ceilTimes,
  compareFractions,
  type Fraction,
  floorTimes,
  fraction,
  multiplyFractions as multiply,
  subtractFractions as subtract,
} from '@quorate/praos/exact'
import { firstPassing, Poisson } from '../sortition/poisson.js'
import { all, checkFraction, none } from '../sortition/ranges.js'
import type { Split } from '../sortition/split.js'

/** What the weight of a committee depends on. One with no lottery has a `lotteryStake` of zero. */
export type Seating = Pick<Split, 'persistentStake' | 'lotteryStake' | 'lotterySeats' | 'totalStake'>

/** The range of failure probabilities that bounds are computed for. */
export const failureProbabilities = {
  min: { numerator: 1n, denominator: 1n << 256n },
  max: { numerator: 1n, denominator: 10n },
  words: 'a probability from 2^-256 to 1/10',
} as const

const least = (left: Fraction, right: Fraction): Fraction =>
  compareFractions(left, right) < 0 ? left : right

/**
 * Bounds on the weight that parts of the stake hold in one election, as shares of all stake. Each fails with at
 * most the failure probability.
 *
 * A party can choose its pools. Its worst choice is to leave as much as it can to chance: an attacker takes lottery
 * stake first, and an abstainer leaves the lottery to the honest. Seats are whole, so moving a little stake back
 * can gain a part of one more seat. Each bound therefore allows one seat beyond the quantile, counted as the
 * party's seats are: twice towards a conflict.
 */
export class WeightBounds {
  readonly #persistent: Fraction
  readonly #lottery: Fraction
  readonly #seatWeight: Fraction
  readonly #seatsPerShare: Fraction
  readonly #failure: Fraction
  readonly #allSeats: Poisson

  constructor(
    { persistentStake, lotteryStake, lotterySeats, totalStake }: Seating,
    failureProbability: Fraction,
  ) {
    const { min, max, words } = failureProbabilities
    checkFraction('failureProbability', failureProbability, min, max, words)
    const seats = BigInt(lotterySeats) * totalStake
    this.#persistent = fraction(persistentStake, totalStake)
    this.#lottery = fraction(lotteryStake, totalStake)
    this.#seatWeight = lotteryStake > 0n ? fraction(lotteryStake, seats) : none
    this.#seatsPerShare = lotteryStake > 0n ? fraction(seats, lotteryStake) : none
    this.#failure = failureProbability
    this.#allSeats = new Poisson(multiply(this.#lottery, this.#seatsPerShare))
  }

  /** The lottery's weight at its lower quantile. */
  get lowLotteryWeight(): Fraction {
    return this.#weigh(this.#allSeats.quantile(this.#failure))
  }

  /** How far the total weight can fall below its mean. */
  get shortfall(): Fraction {
    return subtract(this.#lottery, this.lowLotteryWeight)
  }

  /** How far the total weight can rise above its mean. */
  get excess(): Fraction {
    return subtract(this.#weigh(this.#mostSeats(this.#allSeats)), this.#lottery)
  }

  /** An adversary with this share cannot make a certificate alone if the quorum is above the result. */
  forgery(adversary: Fraction): Fraction {
    const { fixed, drawn, allowance } = this.#place(adversary)
    return add(fixed, this.#weigh(this.#mostSeats(this.#seatsOf(drawn)) + allowance))
  }

  /**
   * No two conflicting certificates can be made if the quorum is above the result. They need twice the quorum
   * between them, from honest weight counted once and the adversary's counted twice.
   */
  conflict(adversary: Fraction): Fraction {
    const { fixed, drawn, allowance } = this.#place(adversary)
    const seats = this.#mostDoubleVotes(this.#seatsOf(drawn), this.#seatsOf(subtract(this.#lottery, drawn)))
    return multiply(add(add(this.#persistent, fixed), this.#weigh(seats + 2 * allowance)), fraction(1n, 2n))
  }

  /** The others still reach any quorum up to the result while this share abstains. */
  turnout(abstaining: Fraction): Fraction {
    const fixed = least(abstaining, this.#persistent)
    const drawn = least(subtract(abstaining, fixed), this.#lottery)
    const seats = this.#seatsOf(subtract(this.#lottery, drawn)).quantile(this.#failure)
    const allowance = fixed.numerator > 0n && seats > 0 ? 1 : 0
    return add(subtract(this.#persistent, fixed), this.#weigh(seats - allowance))
  }

  #place(adversary: Fraction): { fixed: Fraction; drawn: Fraction; allowance: number } {
    const drawn = least(adversary, this.#lottery)
    const fixed = least(subtract(adversary, drawn), this.#persistent)
    const canMove = drawn.numerator > 0n && compareFractions(fixed, this.#persistent) < 0
    return { fixed, drawn, allowance: canMove ? 1 : 0 }
  }

  #weigh(seats: number): Fraction {
    return multiply(this.#seatWeight, fraction(BigInt(seats)))
  }

  #seatsOf(share: Fraction): Poisson {
    return compareFractions(share, this.#lottery) === 0
      ? this.#allSeats
      : new Poisson(multiply(share, this.#seatsPerShare))
  }

  #mostSeats(seats: Poisson): number {
    return seats.quantile(subtract(all, this.#failure))
  }

  /** The upper quantile of 2X + Y, by summing P(X = x) P(Y > m - 2x) with every term rounded up. */
  #mostDoubleVotes(twice: Poisson, once: Poisson): number {
    const bits = bitLength(this.#failure.denominator / this.#failure.numerator) + 64
    const one = 1n << BigInt(bits)
    const negligible = fraction(1n, one >> 32n)
    const [first, last] = [twice.quantile(negligible), twice.quantile(subtract(all, negligible))]
    const chances = Array.from(
      { length: last - first + 1 },
      (_, at) => twice.atMost(first + at, bits).high - twice.atMost(first + at - 1, bits).low,
    )
    const outside = 2n * ceilTimes(negligible, one * one)
    const allowed = floorTimes(this.#failure, one * one)
    const exceeds = (m: number): bigint =>
      chances.reduce(
        (sum, chance, at) => sum + chance * (one - once.atMost(m - 2 * (first + at), bits).low),
        outside,
      )
    // 2X + Y is at most twice the seats of the whole lottery.
    return firstPassing(2 * this.#mostSeats(this.#allSeats), (m) => exceeds(m) <= allowed)
  }
}
