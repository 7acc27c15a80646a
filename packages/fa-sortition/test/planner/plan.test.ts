import { formatPercent, fraction, parseFraction } from '@quorate/praos/exact'
import { describe, expect, it } from 'vitest'
import { WeightBounds } from '../../src/planner/bounds.js'
import { judgeQuorum, planCommittees, poolOdds, recommend } from '../../src/planner/index.js'
import { poolId, poolsOf, taperedPools } from '../pools.js'

const float = ({ numerator, denominator }) => Number(numerator) / Number(denominator)
const assume = (adversary, offline = '0', failureProbability = '1e-6', quorum = undefined) => ({
  adversary: parseFraction(adversary),
  offline: parseFraction(offline),
  failureProbability: parseFraction(failureProbability),
  quorum: quorum && parseFraction(quorum),
})

/** Poisson chances in floating point, as an independent check on the planner's integers. */
function chances(mean) {
  const terms = [Math.exp(-mean)]
  while (terms.length < 4 * mean + 40) terms.push((terms.at(-1) * mean) / terms.length)
  return terms
}

/** The chance of an event, at its highest over ways to divide a share between persistent and lottery pools. */
function worstChance(plan, share, happens) {
  const persistent = float(plan.persistentWeight)
  const seat = (1 - persistent) / plan.lotterySeats
  const [least, most] = [Math.max(0, share - persistent), Math.min(share, 1 - persistent)]
  const placements = Array.from({ length: 101 }, (_, step) => least + ((most - least) * step) / 100)
  return Math.max(
    ...placements.map((drawn) => {
      const others = chances(Math.max(0, 1 - persistent - drawn) / seat)
      let sum = 0
      for (const [x, theirs] of chances(drawn / seat).entries()) {
        for (const [y, rest] of others.entries()) {
          if (happens(share - drawn + x * seat, persistent - share + drawn + y * seat)) sum += theirs * rest
        }
      }
      return sum
    }),
  )
}

describe.each([
  { name: 'a lottery smaller than the adversary', pools: taperedPools(200), size: 40, share: '1/4' },
  { name: 'a lottery larger than the adversary', pools: taperedPools(200), size: 16, share: '1/10' },
  { name: 'a lottery for every seat', pools: poolsOf(Array(200).fill(1)), size: 30, share: '1/5' },
])('with $name, wherever its stake lies', ({ pools, size, share }) => {
  const [plan] = planCommittees(pools, [size], assume(share, '0', '1e-4'))
  const { leios, peras } = plan.faitAccompli
  const adversary = float(parseFraction(share))
  const seat = (1 - float(plan.persistentWeight)) / plan.lotterySeats
  const nudge = 1e-9

  it('the Leios bound holds, and fails within two seats of it', () => {
    const forges = (quorum) => worstChance(plan, adversary, (theirs) => theirs >= quorum)
    expect(forges(float(leios.safeAbove) + nudge)).toBeLessThanOrEqual(1e-4)
    expect(forges(float(leios.safeAbove) - 2 * seat)).toBeGreaterThan(1e-4)
  })

  it('the Peras bound holds, and fails within two seats of it', () => {
    const conflicts = (quorum) =>
      worstChance(plan, adversary, (theirs, honest) => honest + 2 * theirs >= 2 * quorum)
    expect(conflicts(float(peras.safeAbove) + nudge)).toBeLessThanOrEqual(1e-4)
    expect(conflicts(float(peras.safeAbove) - 2 * seat)).toBeGreaterThan(1e-4)
  })

  it('the liveness bound holds, and fails within two seats of it', () => {
    const stalls = (quorum) => worstChance(plan, adversary, (_theirs, honest) => honest < quorum)
    expect(stalls(float(leios.liveUpTo) - nudge)).toBeLessThanOrEqual(1e-4)
    expect(stalls(float(leios.liveUpTo) + 2 * seat)).toBeGreaterThan(1e-4)
  })
})

it('the Peras bound holds against an adversary that could fill the lottery, and leaves a seat of it to others', () => {
  const seating = { persistentStake: 2n, lotteryStake: 33n, lotterySeats: 33, totalStake: 35n }
  const quorum = float(new WeightBounds(seating, fraction(1n, 10n)).conflict(fraction(33n, 35n))) + 1e-9
  const plan = { persistentWeight: fraction(2n, 35n), lotterySeats: 33 }
  expect(
    worstChance(plan, 33 / 35, (theirs, honest) => honest + 2 * theirs >= 2 * quorum),
  ).toBeLessThanOrEqual(0.1)
})

describe('planCommittees', () => {
  const shown = ({ range }) => range && [formatPercent(range.min), formatPercent(range.max)]

  it('gives the classic thresholds when every pool is seated', () => {
    const [plan] = planCommittees(poolsOf([5, 3, 2]), [9], assume('1/4', '5%'))
    expect(plan).toMatchObject({ lotterySeats: 0, shortfall: fraction(0n), excess: fraction(0n) })
    expect(shown(plan.faitAccompli.leios)).toEqual(['25.01%', '70.00%'])
    expect(shown(plan.faitAccompli.peras)).toEqual(['62.51%', '70.00%'])
    expect(formatPercent(plan.faitAccompli.peras.alpha)).toBe('37.49%')
  })

  it('finds no Peras quorum against a third, but still names the lowest safe one and its alpha', () => {
    const [{ faitAccompli }] = planCommittees(poolsOf([5, 3, 2]), [9], assume('1/3'))
    expect(faitAccompli.peras).toMatchObject({
      range: null,
      lowestSafe: parseFraction('66.67%'),
      alpha: parseFraction('33.33%'),
    })
  })

  it('says when not even a quorum of everything is safe', () => {
    const [{ faitAccompli }] = planCommittees(poolsOf(Array(50).fill(1)), [2], assume('1/4'))
    expect(faitAccompli.peras).toMatchObject({ range: null, lowestSafe: null, alpha: null })
  })

  it('measures a top-N quorum against all stake, with the adversary wholly seated', () => {
    const [{ topN }] = planCommittees(poolsOf([50, 30, 15, 5]), [2], assume('10%', '0', '1e-6', '60%'))
    expect(topN).toMatchObject({ seatedWeight: fraction(4n, 5n), voters: 2, alpha: fraction(1n, 5n) })
    expect(shown(topN.leios)).toEqual(['10.01%', '70.00%'])
    expect(shown(topN.peras)).toEqual(['45.01%', '70.00%'])
  })

  it('judges a quorum on both sides of both bounds', () => {
    const [{ topN }] = planCommittees(poolsOf([1]), [2], assume('1/4'))
    expect(
      ['0.625', '0.62501', '0.75', '0.75001'].map((text) => judgeQuorum(topN.peras, parseFraction(text))),
    ).toEqual(['unsafe', 'safe-and-live', 'safe-and-live', 'not-live'])
  })

  it('counts the lottery voters that win at least one seat', () => {
    const [{ faitAccompli }] = planCommittees(poolsOf(Array(1000).fill(1)), [400], assume('0'))
    expect(faitAccompli.voters).toBe(Math.round(1000 * (1 - Math.exp(-0.4))))
  })

  it.each([
    ['adversary', assume('101%')],
    ['offline', assume('60%', '41%')],
    ['failureProbability', assume('0', '0', '0')],
    ['failureProbability', assume('0', '0', '0.11')],
    ['quorum', assume('0', '0', '1e-6', '75')],
    ['adversary', { ...assume('0'), adversary: 0.25 }],
  ])('refuses a bad %s, by name', (field, assumptions) => {
    expect(() => planCommittees(poolsOf([1]), [1], assumptions)).toThrow(
      expect.objectContaining({ code: 'out-of-range', message: expect.stringMatching(`^${field}:`) }),
    )
  })
})

describe('recommend', () => {
  it('picks the smallest size that works, and the size that fits a given quorum', () => {
    const plans = planCommittees(poolsOf([50, 30, 15, 5]), [5, 1, 2], assume('1/4'))
    expect(recommend(plans, 'peras')).toMatchObject({ scheme: 'topN', size: 2 })
    expect(recommend(plans, 'peras', fraction(3n, 4n))).toMatchObject({ scheme: 'topN', size: 5 })
    expect(recommend(plans, 'peras', fraction(4n, 5n))).toBeNull()
  })

  it('picks Fait Accompli where stake is too even for the largest pools to matter', () => {
    const plans = planCommittees(poolsOf(Array(2000).fill(1)), [500], assume('1/4'))
    expect(recommend(plans, 'leios')).toMatchObject({ scheme: 'faitAccompli', size: 500 })
  })
})

describe('poolOdds', () => {
  const pools = poolsOf([90, 5, 5, 0])

  it('gives a persistent pool one seat for certain, which weighs its stake', () => {
    expect(poolOdds(pools, 2, poolId(0))).toMatchObject({
      status: 'persistent',
      rank: 1,
      seatWeight: fraction(9n, 10n),
      chances: { one: fraction(1n) },
    })
  })

  it('gives a candidate its Poisson chances', () => {
    const odds = poolOdds(pools, 2, poolId(2))
    expect(odds).toMatchObject({
      status: 'lottery',
      rank: 3,
      meanSeats: fraction(1n, 2n),
      seatWeight: fraction(1n, 10n),
    })
    expect(Object.values(odds.chances).map((chance) => formatPercent(chance, 4))).toEqual([
      '60.6531%',
      '30.3265%',
      '7.5816%',
      '1.4388%',
    ])
  })

  it('tells a pool with no stake from one that is not listed', () => {
    expect(poolOdds(pools, 2, poolId(3))).toMatchObject({
      status: 'no-stake',
      chances: { none: fraction(1n) },
    })
    expect(() => poolOdds(pools, 2, poolId(4))).toThrow(expect.objectContaining({ code: 'unknown-pool' }))
  })
})
