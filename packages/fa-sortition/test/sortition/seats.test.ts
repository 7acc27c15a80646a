import {
  addFractions,
  exp,
  floorReal,
  fraction,
  intervalOf,
  multiplyFractions,
  scaleInterval,
} from '@quorate/praos/exact'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { Poisson } from '../../src/sortition/poisson.js'
import { countSeats, seatCounter } from '../../src/sortition/seats.js'

const maxSigma = (1n << 256n) - 1n

/** floor(P(k) * 2^bits) straight from the definition, e^-x times the sum of x^j / j!, which the source avoids. */
function naiveThreshold(mean, k, bits = 256) {
  let [term, sum] = [fraction(1n), fraction(1n)]
  for (let j = 1n; j <= k; j++) {
    term = multiplyFractions(term, fraction(mean.numerator, mean.denominator * j))
    sum = addFractions(sum, term)
  }
  const negated = fraction(-mean.numerator, mean.denominator)
  return floorReal((precision) => scaleInterval(exp(intervalOf(negated, precision)), sum), bits)
}

describe('countSeats', () => {
  it.each([
    [60n, 0],
    [70n, 1],
    [95n, 2],
    [99n, 3],
  ])('follows the prose rule, not the appendix: at mean 1/2, sigma %d%% wins %d', (percent, seats) => {
    expect(
      countSeats({ lotterySeats: 1, stake: 1n, lotteryStake: 2n, sigma: (percent << 256n) / 100n }),
    ).toBe(seats)
  })

  it('changes by one seat between the two sigmas either side of each threshold', () => {
    const draws = fc.tuple(fc.integer({ min: 1, max: 40 }), fc.bigInt(10n ** 14n, 10n ** 16n), fc.nat(12))
    const exact = fc.property(draws, ([lotterySeats, stake, k]) => {
      const count = seatCounter({ lotterySeats, stake, lotteryStake: 10n ** 16n })
      const threshold = naiveThreshold(fraction(BigInt(lotterySeats) * stake, 10n ** 16n), k)
      expect([count(threshold), count(threshold + 1n)]).toEqual([k, k + 1])
    })
    fc.assert(exact, { seed: 5, numRuns: 200 })
  })

  it('has no cap, so a sole candidate for one seat can win 57', () => {
    expect(countSeats({ lotterySeats: 1, stake: 9n, lotteryStake: 9n, sigma: maxSigma })).toBe(57)
  })

  it('gives no seat for no stake, no lottery or a sigma of zero', () => {
    expect(countSeats({ lotterySeats: 99, stake: 0n, lotteryStake: 5n, sigma: maxSigma })).toBe(0)
    expect(countSeats({ lotterySeats: 99, stake: 0n, lotteryStake: 0n, sigma: maxSigma })).toBe(0)
    expect(countSeats({ lotterySeats: 0, stake: 5n, lotteryStake: 5n, sigma: maxSigma })).toBe(0)
    expect(countSeats({ lotterySeats: 5000, stake: 5n, lotteryStake: 5n, sigma: 0n })).toBe(0)
  })

  it('finds the median of a whole mean, which is that mean, even at a million', () => {
    expect(countSeats({ lotterySeats: 1_000_000, stake: 1n, lotteryStake: 1n, sigma: 1n << 255n })).toBe(
      1_000_000,
    )
  })

  it.each([
    ['sigma', { sigma: maxSigma + 1n }],
    ['sigma', { sigma: -1n }],
    ['sigma', { sigma: 0.5 }],
    ['stake', { stake: 11n }],
    ['stake', { stake: -1n }],
    ['lotteryStake', { lotteryStake: 10 }],
    ['lotteryStake', { lotteryStake: 1n << 512n }],
    ['lotterySeats', { lotterySeats: 1.5 }],
    ['lotterySeats', { lotterySeats: 2 ** 24 + 1 }],
  ])('refuses a bad %s, by name', (field, change) => {
    const count = () => countSeats({ lotterySeats: 3, stake: 1n, lotteryStake: 10n, sigma: 1n, ...change })
    expect(count).toThrow(
      expect.objectContaining({ code: 'out-of-range', message: expect.stringMatching(`^${field}:`) }),
    )
  })
})

it("a Poisson table's bounds enclose the true value at every precision", () => {
  const cases = fc.tuple(fc.bigInt(1n, 600n), fc.bigInt(1n, 9n), fc.nat(80), fc.nat(100))
  const encloses = fc.property(cases, ([numerator, denominator, k, bits]) => {
    const { low, high } = new Poisson({ numerator, denominator }).atMost(k, bits)
    const floor = naiveThreshold({ numerator, denominator }, k, bits)
    return low <= floor && floor < high && high - low <= 2n
  })
  fc.assert(encloses, { seed: 5, numRuns: 200 })
})
