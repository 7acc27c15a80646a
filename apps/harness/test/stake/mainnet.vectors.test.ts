import { totalStake } from '@quorate/praos/stake'
import { expect, test } from 'vitest'
import { vectorPath } from '../../../../test-support/vectors.js'
import { readStake } from '../../src/stake/read.js'

const read = (name, column?) => readStake({ stake: vectorPath(`stake/${name}`), column })

test.each([
  [210, 721, 6057875150904311n],
  [500, 3041, 22852658455110977n],
  [535, 2792, 21798903569417910n],
])('mainnet epoch %i has its %i pools and their exact total', async (epoch, count, total) => {
  const { pools } = await read(`mainnet-epoch-${epoch}.csv`)
  expect([pools.length, totalStake(pools)]).toEqual([count, total])
})

test.each([
  ['mainnet-stake.sample.csv', undefined, 500, 50],
  ['spdd.mainnet.532-536.sample.csv', 'amount-533', 535, 41],
])('%s is read as published', async (name, column, epoch, count) => {
  const { pools } = await read(`original/${name}`, column)
  expect(pools).toHaveLength(count)
  expect((await read(`mainnet-epoch-${epoch}.csv`)).pools).toEqual(expect.arrayContaining([...pools]))
})
