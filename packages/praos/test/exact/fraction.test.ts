import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import {
  addFractions,
  ceilTimes,
  compareFractions,
  floorTimes,
  formatDecimal,
  formatFraction,
  formatPercent,
  fraction,
  integerRoot,
  multiplyFractions,
  parseFraction,
  subtractFractions,
} from '../../src/exact/index.js'

describe('fractions', () => {
  it('are made in lowest terms with a positive denominator, which is never zero', () => {
    expect(fraction(6n, -8n)).toEqual({ numerator: -3n, denominator: 4n })
    expect(fraction(0n, 5n)).toEqual({ numerator: 0n, denominator: 1n })
    expect(() => fraction(1n, 0n)).toThrow(expect.objectContaining({ code: 'zero-denominator' }))
  })

  it('add, subtract, multiply and compare exactly', () => {
    const [third, sixth] = [fraction(1n, 3n), fraction(1n, 6n)]
    expect(addFractions(third, sixth)).toEqual(fraction(1n, 2n))
    expect(subtractFractions(sixth, third)).toEqual(fraction(-1n, 6n))
    expect(multiplyFractions(third, sixth)).toEqual(fraction(1n, 18n))
    expect(compareFractions(third, { numerator: 2n, denominator: 6n })).toBe(0)
    expect(compareFractions(fraction(10n ** 30n, 3n * 10n ** 30n + 1n), third)).toBe(-1)
    expect(compareFractions(third, sixth)).toBe(1)
  })

  it.each([
    [8n, 6n, 6n],
    [9n, 6n, 7n],
    [-9n, -7n, -6n],
  ])('round three quarters of %d to %d and %d', (whole, down, up) => {
    expect([floorTimes(fraction(3n, 4n), whole), ceilTimes(fraction(3n, 4n), whole)]).toEqual([down, up])
  })
})

describe('notation', () => {
  it.each(['3/4', ' 6 / 8 ', '0.75', '.75', '75%', '75.0 %', '7.5E-1'])(
    'reads %j as three quarters',
    (text) => {
      expect(parseFraction(text)).toEqual(fraction(3n, 4n))
    },
  )

  it('reads powers of ten and of two', () => {
    expect(parseFraction('1e-6')).toEqual(fraction(1n, 1_000_000n))
    expect(parseFraction('2e3')).toEqual(fraction(2000n))
    expect(parseFraction('2^-64')).toEqual(fraction(1n, 1n << 64n))
  })

  it.each(['', '.', '%', '1/0', '-1', '0,75', '1e9999', '0x10', '3/4%', '1'.repeat(201)])(
    'refuses %j',
    (text) => {
      expect(parseFraction(text)).toBeUndefined()
    },
  )

  it('writes fractions, decimals and percentages with the rounding asked for', () => {
    expect(formatFraction({ numerator: 6n, denominator: 8n })).toBe('3/4')
    expect(formatFraction(fraction(2n))).toBe('2')
    expect(formatDecimal(fraction(1n, 8n), 2)).toBe('0.13')
    expect(formatDecimal(fraction(-1n, 30n), 3)).toBe('-0.033')
    expect(formatDecimal(fraction(5n, 2n), 0, 'down')).toBe('2')
    expect(formatPercent(fraction(1n, 3n), 1, 'up')).toBe('33.4%')
  })
})

it('an integer root is the largest whose power fits', () => {
  const brackets = fc.property(fc.bigInt(0n, 1n << 200n), fc.bigInt(1n, 12n), (value, degree) => {
    const root = integerRoot(value, degree)
    return (
      root ** degree <= value && value < (root + 1n) ** degree && integerRoot(root ** degree, degree) === root
    )
  })
  fc.assert(brackets, { seed: 1 })
})
