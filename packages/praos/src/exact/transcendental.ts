import { QuorateError } from '@quorate/engine-api/basics'
import { type Fraction, fraction } from './fraction.js'
import { bitLength, divideUp, integerRoot } from './integer.js'
import { addIntervals, floorReal, type Interval, roundInterval, scaleInterval } from './interval.js'
import { formatFraction } from './notation.js'

/** Extra working precision. It affects only how tight bounds are, never whether they hold. */
const guardBits = 24

/** Bounds on e^x, at the precision of x. */
export function exp(x: Interval): Interval {
  const { low, high } = expOfPoint(x.low, x.bits)
  return { low, high: x.high === x.low ? high : expOfPoint(x.high, x.bits).high, bits: x.bits }
}

function expOfPoint(point: bigint, bits: number): Interval {
  if (point >= 0n) return roundInterval(expOfPositive(point, bits), bits)
  // Since e > 2, e^x is under one unit once x <= -bits.
  if (-point >> BigInt(bits) >= BigInt(bits)) return { low: 0n, high: 1n, bits }
  const inverse = expOfPositive(-point, bits)
  const one = 1n << BigInt(bits + inverse.bits)
  return { low: one / inverse.high, high: divideUp(one, inverse.low), bits }
}

/**
 * e^x = (e^y)^(2^h), where y = x / 2^h < 1/256, and e^y is the sum of y^k / k!.
 *
 * Each term is the one before times y / k, rounded down, so it falls short by under 2 units: under half of
 * the last shortfall, plus under 1. The first term that rounds to zero is therefore truly under 2 units, and
 * it and all that follow, each under half of the last, sum to under 4.
 */
function expOfPositive(point: bigint, pointBits: number): Interval {
  const halvings = Math.max(0, bitLength(point) - pointBits + 8)
  const bits = pointBits + halvings + guardBits
  const shift = BigInt(bits)
  const y = point << BigInt(guardBits)
  let low = 0n
  let terms = 0n
  for (let term = 1n << shift; term > 0n; term = ((term * y) >> shift) / ++terms) low += term
  let high = low + 2n * terms + 4n
  for (let squarings = 0; squarings < halvings; squarings++) {
    low = (low * low) >> shift
    high = ((high * high) >> shift) + 1n
  }
  return { low, high, bits }
}

/** Bounds on the natural logarithm of a positive fraction. */
export function ln(x: Fraction, bits: number): Interval {
  if (x.numerator <= 0n) {
    throw new QuorateError('out-of-range', `ln needs a positive number, not ${formatFraction(x)}`)
  }
  // x = 2^k * m with 1/2 < m < 2, so ln x = k ln 2 + ln m.
  const k = BigInt(bitLength(x.numerator) - bitLength(x.denominator))
  const above = k < 0n ? x.numerator << -k : x.numerator
  const below = k > 0n ? x.denominator << k : x.denominator
  const rest = lnNearOne(above, below, bits + guardBits)
  if (k === 0n) return roundInterval(rest, bits)
  const octaves = scaleInterval(lnNearOne(2n, 1n, rest.bits), fraction(k))
  return roundInterval(addIntervals(octaves, rest), bits)
}

/**
 * ln(a/b) = 2 (z + z^3/3 + z^5/5 + ...), where z = (a - b) / (a + b) and here |z| <= 1/3.
 *
 * Each power is the one before times z^2 <= 1/9, rounded down, so it falls short by under 9/8 units, and its
 * term by under 3. From the first power that rounds to zero, the rest sum to under (9/8)^2 < 2.
 */
function lnNearOne(above: bigint, below: bigint, bits: number): Interval {
  if (above < below) return scaleInterval(lnNearOne(below, above, bits), fraction(-1n))
  const [gap, span] = [above - below, above + below]
  let sum = 0n
  let terms = 0n
  for (let power = (gap << BigInt(bits)) / span; power > 0n; power = (power * gap ** 2n) / span ** 2n) {
    sum += power / (2n * terms++ + 1n)
  }
  return { low: 2n * sum, high: 2n * (sum + 3n * terms + 2n), bits }
}

/** Exactly `floor(base^exponent * 2^bits)`, for a base and an exponent from 0 to 1. 0^0 is 1. */
export function floorPower(base: Fraction, exponent: Fraction, bits: number): bigint {
  for (const value of [base, exponent]) {
    if (value.numerator >= 0n && value.numerator <= value.denominator) continue
    throw new QuorateError('out-of-range', `expected a number from 0 to 1, not ${formatFraction(value)}`)
  }
  // In lowest terms, (a/b)^(p/q) is rational just when a and b are q-th powers. Bounds would never settle then.
  const { numerator: a, denominator: b } = fraction(base.numerator, base.denominator)
  const { numerator: p, denominator: q } = fraction(exponent.numerator, exponent.denominator)
  const [rootOfA, rootOfB] = [integerRoot(a, q), integerRoot(b, q)]
  if (rootOfA ** q === a && rootOfB ** q === b) return ((rootOfA ** p) << BigInt(bits)) / rootOfB ** p
  return floorReal((precision) => exp(scaleInterval(ln(base, precision), exponent)), bits)
}
