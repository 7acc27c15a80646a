import { admission } from '@quorate/admission'
import { clique } from '@quorate/clique'
import { simulate } from '@quorate/engine-api/simulator'
import { faSortition } from '@quorate/fa-sortition'
import { leios } from '@quorate/leios-committee'
import { expect, test } from 'vitest'

const engines = [clique, leios, faSortition, admission]

test.each(engines)('$name heals', async (engine) => {
  const net = await simulate(engine, { nodes: 4, seed: 7 })
  net.partition([0, 1], [2, 3]).run('5m').heal().run('10m')
  expect(net.violations()).toEqual([])
  expect(net.agreedHeight()).toBeGreaterThan(10)
})

test.each(engines)('$name has one digest on both back ends, with and without sharing', async (engine) => {
  const digestWith = async (options) => {
    const net = await simulate(engine, { nodes: 3, blockMs: 2000, ...options })
    net.load(25, 2000).run('9s').apply({ do: 'crash', nodes: 1, for: '1s' }).run('3s')
    expect(net.engine.crypto).toBe(options.crypto)
    expect(net.agreedHeight()).toBeGreaterThan(1)
    return net.digest()
  }
  const digest = await digestWith({ crypto: 'fast' })
  expect(await digestWith({ crypto: 'fast', sharing: false })).toBe(digest)
  expect(await digestWith({ crypto: 'portable' })).toBe(digest)
})

test('a large network has one digest with and without sharing', async () => {
  const digestWith = async (sharing) => {
    const net = await simulate(faSortition, { nodes: 34, blockMs: 2000, crypto: 'modelled', sharing })
    expect(
      net
        .load(1)
        .run('13s')
        .elections()
        .filter(({ certificateBytes }) => certificateBytes),
    ).toHaveLength(2)
    return net.digest()
  }
  expect(await digestWith(false)).toBe(await digestWith(true))
})

test('a node that withholds endorser blocks gets no votes for them, and the chain goes on', async () => {
  const options = {
    stakes: [4, 2, 2, 2],
    blockMs: 2000,
    crypto: 'modelled',
    settings: { maxBlockBytes: 400 },
  }
  const net = (await simulate(leios, options)).load(10).apply({ do: 'withhold', nodes: 0 }).run('1m')
  const { blocks, elections, violations, height } = net.result()
  const certifiedAuthors = elections
    .filter(({ certificateBytes }) => certificateBytes)
    .map(({ election }) => blocks.find(({ id }) => id === election))
    // Another leader of the same slot may announce the very same endorser block, and serve it.
    .filter((block) => blocks.every((other) => other === block || other.timeMs !== block.timeMs))
    .map(({ author }) => author)
  expect(new Set(certifiedAuthors)).toEqual(new Set([1, 2, 3]))
  expect(violations).toEqual([])
  expect(height).toBeGreaterThan(15)
})

test.each(engines)('$name has one digest however soon its blocks leave memory', async (engine) => {
  const digestWith = async (wholeBlocks) => {
    const limits = { wholeBlocks, rollbackBlocks: 30, snapshotBlocks: 4 }
    const net = await simulate(engine, { blockMs: 2000, crypto: 'modelled', limits })
    net.apply({ do: 'load', perSecond: 25, bytes: 2000, lifetime: '6s' })
    net.run('10s').partition([0, 1], [2, 3]).run('30s').heal().run('30s').restart(1).run('30s')
    expect(net.violations()).toEqual([])
    return net.digest()
  }
  expect(await digestWith(1)).toBe(await digestWith(1000))
})
