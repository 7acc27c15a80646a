import { assert } from '@quorate/engine-api/basics'
import { ceilTimes, type Fraction, floorTimes } from './fraction.js'

/**
 * Proven bounds on a real number x, in binary fixed point: `low <= x * 2^bits <= high`.
 * Every operation rounds `low` down and `high` up, so the bounds hold at any precision.
 */
export interface Interval {
  readonly low: bigint
  readonly high: bigint
  readonly bits: number
}

/** Gives bounds on one real number at exactly the precision asked for. They tighten as it grows. */
export type Real = (bits: number) => Interval

/** Far beyond what any irrational number met here needs, so reaching it means a broken precondition. */
const maxBits = 1 << 22

/** The tightest bounds on a fraction. */
export function intervalOf(value: Fraction, bits: number): Interval {
  const one = 1n << BigInt(bits)
  return { low: floorTimes(value, one), high: ceilTimes(value, one), bits }
}

/** Bounds on `x * factor`. */
export function scaleInterval({ low, high, bits }: Interval, factor: Fraction): Interval {
  return factor.numerator < 0n
    ? { low: floorTimes(factor, high), high: ceilTimes(factor, low), bits }
    : { low: floorTimes(factor, low), high: ceilTimes(factor, high), bits }
}

/** Bounds on `x + y`, which have the same precision. */
export function addIntervals(x: Interval, y: Interval): Interval {
  assert(x.bits === y.bits, 'intervals are added at one precision')
  return { low: x.low + y.low, high: x.high + y.high, bits: x.bits }
}

/** The same bounds at another precision. */
export function roundInterval({ low, high, bits }: Interval, toBits: number): Interval {
  const dropped = BigInt(bits - toBits)
  return { low: low >> dropped, high: -(-high >> dropped), bits: toBits }
}

/** Asks `decide` at `startBits`, then at twice the precision each time, until it has an answer. */
export function refine<V>(startBits: number, decide: (bits: number) => V | undefined): V {
  for (let bits = Math.max(startBits, 1); ; bits *= 2) {
    const answer = decide(bits)
    if (answer !== undefined) return answer
    assert(bits < maxBits, 'refinement separates an irrational number from any fraction')
  }
}

/** Exactly `floor(x * 2^bits)`, for an irrational x. */
export function floorReal(x: Real, bits: number): bigint {
  return refine(bits + 32, (precision) => {
    const { low, high } = x(precision)
    const dropped = BigInt(precision - bits)
    return low >> dropped === high >> dropped ? low >> dropped : undefined
  })
}
