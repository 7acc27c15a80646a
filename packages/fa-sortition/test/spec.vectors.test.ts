import { readFileSync } from 'node:fs'
import { formatDecimal, fraction, parseFraction, subtractFractions } from '@quorate/praos/exact'
import { describe, expect, it } from 'vitest'
import { readVector, vectorPath } from '../../../test-support/vectors.js'
import { planCommittees } from '../src/planner/index.js'
import { Poisson } from '../src/sortition/poisson.js'
import { countSeats } from '../src/sortition/seats.js'
import { splitCommittee } from '../src/sortition/split.js'
import { poolsOf } from './pools.js'

const casesOf = (name) => readVector(`sortition/vectors/${name}.json`).cases

function readPools(file) {
  const [, ...rows] = readFileSync(vectorPath(`stake/${file}`), 'utf8')
    .trim()
    .split('\n')
  return rows.map((row) => row.split(',')).map(([poolId, stake]) => ({ poolId, stake: BigInt(stake) }))
}

function splitRow(pools, n) {
  const split = splitCommittee(pools, n)
  const [last, next] = [split.pools[split.persistentSeats - 1], split.pools[split.persistentSeats]]
  return {
    n,
    n1: split.persistentSeats,
    n2: split.lotterySeats,
    persistentStake: `${split.persistentStake}`,
    nonPersistentStake: `${split.lotteryStake}`,
    tieAtBoundary: last !== undefined && last.stake === next?.stake,
  }
}

describe('the outside vectors', () => {
  it('seats: every count matches', () => {
    const cases = casesOf('seats')
    const counts = cases.map(({ n2, stake, nonPersistentStake, sigma }) =>
      countSeats({
        lotterySeats: n2,
        stake: BigInt(stake),
        lotteryStake: BigInt(nonPersistentStake),
        sigma: BigInt(`0x${sigma}`),
      }),
    )
    expect(counts).toHaveLength(302)
    expect(counts).toEqual(cases.map(({ seats }) => seats))
  })

  it('split-small: every split matches', () => {
    const cases = casesOf('split-small')
    expect(cases.map(({ stakes, n }) => ({ stakes, ...splitRow(poolsOf(stakes), n) }))).toEqual(cases)
  })

  it.each(casesOf('split-real'))(
    'split-real: every split of $file matches',
    ({ file, cases, poolsWithStake }) => {
      const pools = readPools(file)
      expect(splitCommittee(pools, 1).pools).toHaveLength(poolsWithStake)
      expect(cases.map(({ n }) => splitRow(pools, n))).toEqual(cases)
    },
  )

  it.each(casesOf('poisson-tails'))(
    'poisson-tails: mean $meanNumerator/$meanDenominator matches',
    (vector) => {
      const poisson = new Poisson(fraction(BigInt(vector.meanNumerator), BigInt(vector.meanDenominator)))
      for (const { epsilon, lower, upper } of vector.quantiles) {
        const chance = parseFraction(epsilon)
        expect([poisson.quantile(chance), poisson.quantile(subtractFractions(fraction(1n), chance))]).toEqual(
          [lower, upper],
        )
      }
      const one = 1n << 2048n
      const fiftyDigits = (units, text) => {
        const [mantissa, exponent] = text.split('e')
        expect(formatDecimal({ numerator: units * 10n ** -BigInt(exponent), denominator: one }, 49)).toBe(
          mantissa,
        )
      }
      for (const { k, atMost, above } of vector.tails) {
        const { low } = poisson.atMost(k, 2048)
        fiftyDigits(low, atMost)
        fiftyDigits(one - low, above)
      }
    },
  )

  it('table-epoch-535: every column matches to the last digit', () => {
    const cases = casesOf('table-epoch-535')
    const assumptions = {
      adversary: fraction(0n),
      offline: fraction(0n),
      failureProbability: parseFraction('1e-6'),
    }
    const plans = planCommittees(
      readPools('mainnet-epoch-535.csv'),
      cases.map(({ n }) => n),
      assumptions,
    )
    const rows = plans.map((plan) => {
      const seats = new Poisson(fraction(BigInt(plan.lotterySeats)))
      return {
        n: plan.size,
        n1: plan.persistentSeats,
        n2: plan.lotterySeats,
        persistentWeight: formatDecimal(plan.persistentWeight, 7),
        standardDeviation: formatDecimal(plan.standardDeviation, 10),
        publishedTail: formatDecimal(plan.publishedTail, 9),
        lowSeats: seats.quantile(parseFraction('1e-6')),
        highSeats: seats.quantile(parseFraction('0.999999')),
        shortfall: formatDecimal(plan.shortfall, 9),
        excess: formatDecimal(plan.excess, 9),
      }
    })
    expect(rows).toEqual(cases)
  })
})
