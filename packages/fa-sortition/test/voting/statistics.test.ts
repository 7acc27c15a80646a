import { expect, it } from 'vitest'
import { loadBls } from '../../src/index.js'
import { poolsOf } from '../pools.js'
import { electorate } from './electorate.js'

it('with real signatures, total weight has mean rho_1 and deviation rho_i* / sqrt(n2)', async () => {
  const stakes = [400, 200, 100, 40, 40, 35, 35, 30, 30, 25, 25, 20, 20]
  const { committee, voters } = electorate(await loadBls(), poolsOf(stakes), 6)
  expect(committee.split).toMatchObject({ lotterySeats: 3, lotteryStake: 300n, totalStake: 1000n })
  const elections = 600
  const totals = Array.from({ length: elections }, (_, election) => {
    const weights = voters.map(
      (voter, at) => BigInt(voter.draw(BigInt(election)).seats) * committee.seatWeight(at),
    )
    return Number(weights.reduce((sum, weight) => sum + weight)) / Number(committee.totalWeight)
  })
  const mean = totals.reduce((sum, total) => sum + total) / elections
  const deviation = Math.sqrt(totals.reduce((sum, total) => sum + (total - mean) ** 2, 0) / (elections - 1))
  const predicted = 0.3 / Math.sqrt(3)
  // Three standard errors each. Giving every winner just one seat would lower the mean by six.
  expect(Math.abs(mean - 1)).toBeLessThan((3 * predicted) / Math.sqrt(elections))
  expect(Math.abs(deviation / predicted - 1)).toBeLessThan(3 * Math.sqrt((2 + 1 / 3) / (4 * elections)))
})
