import { ceilTimes, type Fraction, floorTimes, fraction } from './fraction.js'

const maxTextLength = 200
const ratio = /^(\d+)\s*\/\s*(\d+)$/
const decimal = /^(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?\s*(%?)$/i
const powerOfTwo = /^2\^-(\d{1,3})$/

/**
 * Reads a number that is not negative, exactly: `3/4`, `0.75`, `75%`, `1e-6` or `2^-64`.
 * Gives `undefined` for anything else, or for more than 200 characters.
 */
export function parseFraction(text: string): Fraction | undefined {
  if (text.length > maxTextLength) return undefined
  const trimmed = text.trim()
  const [, above, below] = ratio.exec(trimmed) ?? []
  if (above && below) return BigInt(below) > 0n ? fraction(BigInt(above), BigInt(below)) : undefined
  const [, halvings] = powerOfTwo.exec(trimmed) ?? []
  if (halvings) return fraction(1n, 1n << BigInt(halvings))
  const [matched, whole = '', places = '', exponent = '0', percent] = decimal.exec(trimmed) ?? []
  if (!matched) return undefined
  const digits = BigInt(whole + places)
  const shift = BigInt(Number(exponent) - places.length - (percent ? 2 : 0))
  return shift < 0n ? fraction(digits, 10n ** -shift) : fraction(digits * 10n ** shift)
}

/** Spells a fraction in lowest terms, as `3/4` or `2`. */
export function formatFraction(value: Fraction): string {
  const { numerator, denominator } = fraction(value.numerator, value.denominator)
  return denominator === 1n ? `${numerator}` : `${numerator}/${denominator}`
}

/** How to drop digits: towards minus infinity, towards plus infinity, or to the nearest with ties up. */
export type Rounding = 'down' | 'up' | 'nearest'

/** Spells a fraction with exactly `places` decimal places, as `0.750`. */
export function formatDecimal(value: Fraction, places: number, rounding: Rounding = 'nearest'): string {
  const units = roundTimes(value, 10n ** BigInt(places), rounding)
  const digits = `${units < 0n ? -units : units}`.padStart(places + 1, '0')
  const point = digits.length - places
  return `${units < 0n ? '-' : ''}${digits.slice(0, point)}${places > 0 ? '.' : ''}${digits.slice(point)}`
}

/** Spells a fraction as a percentage with exactly `places` decimal places, as `75.00%`. */
export function formatPercent(value: Fraction, places = 2, rounding: Rounding = 'nearest'): string {
  const hundredths = { numerator: value.numerator * 100n, denominator: value.denominator }
  return `${formatDecimal(hundredths, places, rounding)}%`
}

function roundTimes(value: Fraction, scale: bigint, rounding: Rounding): bigint {
  if (rounding === 'down') return floorTimes(value, scale)
  if (rounding === 'up') return ceilTimes(value, scale)
  return (floorTimes(value, 2n * scale) + 1n) >> 1n
}
