import { compareFractions, fraction } from '@quorate/praos/exact'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { splitCommittee } from '../../src/sortition/split.js'
import { poolId, poolsOf } from '../pools.js'

/** The spec's i* - 1, word for word. */
function naivePersistentSeats(stakes, n) {
  const sorted = stakes.toSorted((a, b) => Number(b - a))
  for (let i = 1; ; i++) {
    const rho = sorted.slice(i - 1).reduce((sum, stake) => sum + stake, 0n)
    if (rho === 0n) return i - 1
    const left = fraction((rho - sorted[i - 1]) ** 2n, rho ** 2n)
    if (compareFractions(left, fraction(BigInt(n - i), BigInt(n - i + 1))) >= 0) return i - 1
  }
}

const networks = fc.tuple(
  fc.array(fc.bigInt(0n, 1000n), { minLength: 1, maxLength: 40 }).filter((stakes) => stakes.some(Boolean)),
  fc.integer({ min: 1, max: 50 }),
)

describe('splitCommittee', () => {
  it("stops at the spec's i*, whatever the order of the pools", () => {
    const agrees = fc.property(networks, ([stakes, size]) => {
      const split = splitCommittee(poolsOf(stakes), size)
      expect(split.persistentSeats).toBe(naivePersistentSeats(stakes, size))
      expect(splitCommittee(poolsOf(stakes).reverse(), size)).toEqual(split)
    })
    fc.assert(agrees, { seed: 5, numRuns: 300 })
  })

  it('leaves at least one lottery seat, and no candidate a mean above one', () => {
    const holds = fc.property(networks, ([stakes, size]) => {
      const { pools, persistentSeats, lotterySeats, lotteryStake } = splitCommittee(poolsOf(stakes), size)
      return lotterySeats >= 1 && BigInt(lotterySeats) * (pools[persistentSeats]?.stake ?? 0n) <= lotteryStake
    })
    fc.assert(holds, { seed: 5, numRuns: 300 })
  })

  it('seats every pool and holds no lottery when there are fewer pools than seats', () => {
    expect(splitCommittee(poolsOf([5, 3, 2]), 10)).toMatchObject({
      persistentSeats: 3,
      persistentStake: 10n,
      lotteryStake: 0n,
    })
  })

  it('leaves the last pool to the lottery when there are as many pools as seats', () => {
    expect(splitCommittee(poolsOf([5, 3, 2]), 3)).toMatchObject({
      persistentSeats: 2,
      lotterySeats: 1,
      lotteryStake: 2n,
    })
  })

  it('drops pools with no stake and orders ties by ascending id', () => {
    const { pools } = splitCommittee(poolsOf([4, 0, 9, 4, 4]).reverse(), 2)
    expect(pools.map((pool) => pool.poolId)).toEqual([2, 0, 3, 4].map(poolId))
  })

  it.each([
    ['out-of-range', poolsOf([1]), 0],
    ['no-stake', poolsOf([0, 0]), 1],
    ['no-stake', [], 1],
    ['bad-stake', poolsOf([-1]), 1],
    ['repeated-pool', [...poolsOf([1]), ...poolsOf([2])], 1],
  ])('refuses with %s', (code, pools, size) => {
    expect(() => splitCommittee(pools, size)).toThrow(expect.objectContaining({ code }))
  })
})
