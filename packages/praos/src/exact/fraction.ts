import { QuorateError } from '@quorate/engine-api/basics'
import { divideDown, divideUp, gcd } from './integer.js'

/** An exact rational number. The denominator is positive; lowest terms are not required. */
export interface Fraction {
  readonly numerator: bigint
  readonly denominator: bigint
}

/** A fraction in lowest terms. Throws if the denominator is zero. */
export function fraction(numerator: bigint, denominator = 1n): Fraction {
  if (denominator === 0n) throw new QuorateError('zero-denominator', `${numerator}/0 is not a number`)
  const divisor = denominator < 0n ? -gcd(numerator, denominator) : gcd(numerator, denominator)
  return { numerator: numerator / divisor, denominator: denominator / divisor }
}

/** Negative, zero or positive as `left` is less than, equal to or greater than `right`. */
export function compareFractions(left: Fraction, right: Fraction): number {
  const difference = left.numerator * right.denominator - right.numerator * left.denominator
  return difference < 0n ? -1 : difference > 0n ? 1 : 0
}

/** `left + right`, in lowest terms. */
export function addFractions(left: Fraction, right: Fraction): Fraction {
  const numerator = left.numerator * right.denominator + right.numerator * left.denominator
  return fraction(numerator, left.denominator * right.denominator)
}

/** `left - right`, in lowest terms. */
export function subtractFractions(left: Fraction, right: Fraction): Fraction {
  return addFractions(left, { numerator: -right.numerator, denominator: right.denominator })
}

/** `left * right`, in lowest terms. */
export function multiplyFractions(left: Fraction, right: Fraction): Fraction {
  return fraction(left.numerator * right.numerator, left.denominator * right.denominator)
}

/** The largest integer that is at most `share * whole`. */
export function floorTimes(share: Fraction, whole: bigint): bigint {
  return divideDown(share.numerator * whole, share.denominator)
}

/** The smallest integer that is at least `share * whole`, such as the stake that a quorum needs. */
export function ceilTimes(share: Fraction, whole: bigint): bigint {
  return divideUp(share.numerator * whole, share.denominator)
}
