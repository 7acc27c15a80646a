import { simulate } from '@quorate/engine-api/simulator'
import { expect, test } from 'vitest'
import { plainPraos } from '../model-chain.js'

const options = { nodes: 4, seed: 7, crypto: 'modelled' }

test('the halves of a partition that spans epochs, each with its own nonces, agree again', async () => {
  const net = await simulate(plainPraos, options)
  net.load(1).partition([0, 1], [2, 3]).run('11m')
  expect(net.query(0, 'praos_epoch').nonce).not.toBe(net.query(2, 'praos_epoch').nonce)
  net.heal().run('10m')
  expect(net.violations()).toEqual([])
  expect(net.agreedHeight()).toBeGreaterThan(30)
})

test('the chain resumes after hours in which no node ran', async () => {
  const net = await simulate(plainPraos, options)
  net.run('3m').crash(0, 1, 2, 3).run('6h')
  const before = net.restart(0, 1, 2, 3).run('1s').agreedHeight()
  net.run('10m')
  expect(net.violations()).toEqual([])
  expect(net.agreedHeight()).toBeGreaterThan(before + 15)
})

test('a candidate cut off when it registers still joins, and then makes blocks', async () => {
  const net = await simulate(plainPraos, { ...options, stakes: [10, 10, 10, 0] })
  const candidate = net.engine.identify(net.keys[3])
  net.partition([3]).command(3, 'pool_register', { stake: '3000' }).run('2m').heal().run('20m')
  expect(net.query(0, 'praos_pools').pools[0]).toMatchObject({ poolId: candidate.slice(2), stake: '3000' })
  expect(net.node(0).chain.head.author).toBe(candidate)
  expect(net.violations()).toEqual([])
})
