import { assert, present } from '@quorate/engine-api/basics'
import { type Fraction, type Interval, refine } from '@quorate/praos/exact'

/** Enough to settle all but about one value in 2^44 at the first try. */
const startBits = 48
const guardBits = 64
/** The width of a table's bounds, in units of its precision. */
const width = 2n

/** With P the distribution function: `thresholds[i] <= P(first + i) * 2^bits < thresholds[i] + width`. */
interface Table {
  readonly first: number
  readonly thresholds: readonly bigint[]
}

/**
 * The terms x^k / k!, scaled so that the largest, at k = floor(x), is `peak`. Each is its neighbour nearer the
 * peak times a ratio of at most 1, rounded down, and both sides stop at the first that rounds to zero.
 */
function scaledTerms({ numerator, denominator }: Fraction, peak: bigint): { first: number; terms: bigint[] } {
  const mode = numerator / denominator
  const terms: bigint[] = []
  for (let k = mode, term = peak; term > 0n; k--) {
    terms.push(term)
    term = (term * k * denominator) / numerator
  }
  const first = Number(mode) + 1 - terms.length
  terms.reverse().pop()
  for (let k = mode + 1n, term = peak; term > 0n; k++) {
    terms.push(term)
    term = (term * numerator) / (k * denominator)
  }
  return { first, terms }
}

/**
 * P(k) is the sum of the terms up to k over the sum of them all, so e^-x is never needed and a large mean
 * costs only about its square root in terms.
 *
 * Let m be the first index above the peak whose term rounds to zero. A term falls short by under one unit for
 * each step from the peak, so terms 0 to m fall short by under m each. Those from m on shrink by a ratio under
 * m / (m + 1), so they sum to under m (m + 1). Any sum thus falls short by under E = 2 (m + 1)^2. With S a partial
 * sum and Z the whole, S / (Z + E) <= P(k) <= (S + E) / Z, and those bounds are under 2E / Z apart. The guard
 * bits make that under one unit, and rounding the threshold down loses under one more.
 */
function tabulate(mean: Fraction, bits: number): Table {
  const { first, terms } = scaledTerms(mean, 1n << BigInt(bits + guardBits))
  const shortfall = 2n * BigInt(first + terms.length + 1) ** 2n
  assert(2n * shortfall <= 1n << BigInt(guardBits), 'the guard bits cover the rounding of every term')
  const whole = terms.reduce((total, term) => total + term, shortfall)
  const shift = BigInt(bits)
  let sum = 0n
  const thresholds = terms.map((term) => {
    sum += term
    return (sum << shift) / whole
  })
  return { first, thresholds }
}

/** The least whole number below `limit` that passes a test which stays passed, or else `limit`. */
export function firstPassing(limit: number, passes: (value: number) => boolean): number {
  let [low, high] = [0, limit]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (passes(middle)) high = middle
    else low = middle + 1
  }
  return low
}

/** A Poisson distribution in integers with proven bounds. It keeps its thresholds, so asking again is a lookup. */
export class Poisson {
  readonly #mean: Fraction
  readonly #tables = new Map<number, Table>()

  constructor(mean: Fraction) {
    this.#mean = mean
  }

  /** Bounds on P(k), the chance of at most `k` events. */
  atMost(k: number, bits: number): Interval {
    if (k < 0) return { low: 0n, high: 0n, bits }
    const one = 1n << BigInt(bits)
    if (this.#mean.numerator === 0n) return { low: one, high: one, bits }
    const { first, thresholds } = this.#table(bits)
    const low = thresholds[Math.min(k - first, thresholds.length - 1)] ?? 0n
    return { low, high: low + width < one ? low + width : one, bits }
  }

  /**
   * Exactly the k with P(k - 1) <= chance < P(k), for a chance from 0 up to but not including 1.
   * It ends because P(k) is irrational for a positive rational mean, and so never equals the chance.
   */
  quantile(chance: Fraction): number {
    if (chance.numerator === 0n || this.#mean.numerator === 0n) return 0
    return refine(startBits, (bits) => {
      const { first, thresholds } = this.#table(bits)
      const point = (chance.numerator << BigInt(bits)) / chance.denominator
      const index = firstPassing(thresholds.length, (at) => present(thresholds[at]) > point)
      if (index === thresholds.length) return undefined
      const k = first + index
      return k === 0 || (thresholds[index - 1] ?? 0n) + width <= point ? k : undefined
    })
  }

  #table(bits: number): Table {
    let table = this.#tables.get(bits)
    if (!table) {
      table = tabulate(this.#mean, bits)
      this.#tables.set(bits, table)
    }
    return table
  }
}
