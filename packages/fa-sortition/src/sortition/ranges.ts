import { QuorateError } from '@quorate/engine-api/basics'
import { compareFractions, type Fraction, formatFraction } from '@quorate/praos/exact'

/** The largest committee size, and so the largest mean number of seats. */
export const maxCommitteeSize: number = 2 ** 24

/** The error for a caller's argument that is outside its range. */
export function outOfRange(field: string, expected: string, actual: unknown): QuorateError {
  return new QuorateError('out-of-range', `${field}: expected ${expected}, got ${actual}`)
}

/** Throws unless `value` is a whole number from `min` to `max`. */
export function checkCount(field: string, value: number, min: number, max: number): void {
  if (Number.isInteger(value) && value >= min && value <= max) return
  throw outOfRange(field, `a whole number from ${min} to ${max}`, `the ${typeof value} ${value}`)
}

/** The cost of a seat count, and of a message about one, grows with the length of its numbers. */
const maxAmountBits = 512
const maxAmount = (1n << BigInt(maxAmountBits)) - 1n

/** Throws unless `value` is a bigint from 0 to `max`. */
export function checkAmount(field: string, value: bigint, max: bigint = maxAmount): void {
  if (typeof value === 'bigint' && value >= 0n && value <= max) return
  const isLong = typeof value === 'bigint' && (value > maxAmount || value < -maxAmount)
  throw outOfRange(
    field,
    `a bigint from 0 to ${max === maxAmount ? `2^${maxAmountBits} - 1` : max}`,
    isLong ? `one of over ${maxAmountBits} bits` : `the ${typeof value} ${value}`,
  )
}

/** Throws unless `value` is a fraction from `min` to `max`, which `expected` puts in words. */
export function checkFraction(
  field: string,
  value: Fraction,
  min: Fraction,
  max: Fraction,
  expected: string,
): void {
  if (
    typeof value?.numerator !== 'bigint' ||
    typeof value.denominator !== 'bigint' ||
    value.denominator <= 0n
  ) {
    throw outOfRange(
      field,
      'a fraction of two bigints with a positive denominator',
      `another ${typeof value}`,
    )
  }
  if (compareFractions(value, min) < 0 || compareFractions(value, max) > 0) {
    throw outOfRange(field, expected, formatFraction(value))
  }
}

/** Throws unless `value` is a fraction from 0 to 1. */
export function checkShare(field: string, value: Fraction): void {
  checkFraction(field, value, none, all, 'a share from 0 to 1')
}

/** A share of 0. */
export const none: Fraction = { numerator: 0n, denominator: 1n }
/** A share of 1. */
export const all: Fraction = { numerator: 1n, denominator: 1n }
