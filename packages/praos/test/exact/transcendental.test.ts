import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import {
  exp,
  floorPower,
  floorReal,
  formatDecimal,
  fraction,
  integerRoot,
  intervalOf,
  ln,
} from '../../src/exact/index.js'

const digits = (real, places) => formatDecimal(fraction(floorReal(real, 200), 1n << 200n), places, 'down')
const positive = fc.tuple(fc.bigInt(1n, 10n ** 9n), fc.bigInt(1n, 10n ** 9n)).map(([a, b]) => fraction(a, b))

describe('exp and ln', () => {
  it('give the known digits of e, 1/e, ln 2 and ln 10', () => {
    expect(digits((bits) => exp(intervalOf(fraction(1n), bits)), 40)).toBe(
      '2.7182818284590452353602874713526624977572',
    )
    expect(digits((bits) => exp(intervalOf(fraction(-1n), bits)), 40)).toBe(
      '0.3678794411714423215955237701614608674458',
    )
    expect(digits((bits) => ln(fraction(2n), bits), 40)).toBe('0.6931471805599453094172321214581765680755')
    expect(digits((bits) => ln(fraction(10n), bits), 40)).toBe('2.3025850929940456840179914546843642076011')
  })

  it('enclose x in exp(ln x) at every precision, however coarse', () => {
    const encloses = fc.property(positive, fc.integer({ min: 0, max: 300 }), (x, bits) => {
      const [found, exact] = [exp(ln(x, bits)), intervalOf(x, bits)]
      return found.low <= exact.low && exact.high <= found.high
    })
    fc.assert(encloses, { seed: 1, numRuns: 1000 })
  })

  it('stay within a few units, even far below zero', () => {
    for (const x of [0n, -1n, -100n, -300n, -100_000n]) {
      const { low, high } = exp(intervalOf(fraction(x), 256))
      expect(high - low).toBeLessThanOrEqual(2n)
    }
  })

  it('refuse the logarithm of zero', () => {
    expect(() => ln(fraction(0n), 8)).toThrow(expect.objectContaining({ code: 'out-of-range' }))
  })
})

describe('floorPower', () => {
  it('agrees with an integer root, whether or not the power is rational', () => {
    const upTo = (max) => fc.tuple(fc.bigInt(0n, max), fc.bigInt(1n, max)).filter(([a, b]) => a <= b)
    const agrees = fc.property(upTo(30n), upTo(6n), ([a, b], [p, q]) => {
      const naive = integerRoot(((a ** p) << (256n * q)) / b ** p, q)
      return floorPower({ numerator: a, denominator: b }, { numerator: p, denominator: q }, 256) === naive
    })
    fc.assert(agrees, { seed: 1, numRuns: 500 })
  })

  it('settles when the power is exactly a binary fraction', () => {
    expect(floorPower(fraction(1n, 4n), fraction(1n, 2n), 256)).toBe(1n << 255n)
  })

  it('takes a share of stake with a huge denominator', () => {
    const share = fraction(10n ** 16n + 1n, 2n * 10n ** 16n + 1n)
    expect(floorPower(fraction(0n), share, 16)).toBe(0n)
    expect(floorPower(fraction(1n), share, 16)).toBe(65_536n)
    expect(floorPower(fraction(1n, 4n), share, 16)).toBe(32_767n)
  })

  it('refuses a base above one', () => {
    expect(() => floorPower(fraction(2n), fraction(1n), 8)).toThrow(
      expect.objectContaining({ code: 'out-of-range' }),
    )
  })
})
