import { orderedLog } from '@quorate/engine-api'
import { checkConformance } from '@quorate/engine-api/conformance'
import { simulate } from '@quorate/engine-api/simulator'
import { describe, expect, test } from 'vitest'
import { leios } from '../../src/engine/index.js'

/** Four equal pools whose ranking blocks hold five transactions, under a load of ten to a block. */
async function loaded({ settings = {}, ...options } = {}) {
  const net = await simulate(leios, {
    nodes: 4,
    seed: 7,
    stakes: [10, 10, 10, 10],
    crypto: 'modelled',
    settings: { maxBlockBytes: 1100, ...settings },
    ...options,
  })
  return net.load(0.5)
}

function blocksOf(net, node = 0) {
  const { chain } = net.node(node)
  const entries = []
  for (let entry = chain.head; entry.header.height > 0n; entry = chain.get(entry.header.parent))
    entries.unshift(entry)
  return entries
}

/** The epochs of the announcing blocks that were certified. */
function certifiedEpochs(net) {
  const blocks = blocksOf(net)
  const announcing = blocks.filter((_entry, index) => blocks[index + 1]?.block.extension.certificate)
  return [...new Set(announcing.map(({ state }) => state.epoch.number))]
}

const skipped = (net, node) => net.query(node, 'leios_votes').skipped

describe('a healthy network', () => {
  test('certifies in every epoch with real signatures, and heals after a partition', async () => {
    const net = await loaded({ crypto: 'fast' })
    expect(certifiedEpochs(net.run('10m'))).toEqual([0, 1])
    net.partition([0, 1], [2, 3]).run('5m').heal().run('10m')
    expect(certifiedEpochs(net)).toEqual(expect.arrayContaining([3, 4]))
    expect(net.violations()).toEqual([])
  })

  test('under heavy load carries over three times as much as the Praos base alone', async () => {
    const carried = async (settings) => {
      const net = (await loaded({ settings: { maxBlockBytes: 90_112, ...settings } }))
        .load(2, 16_000)
        .run('15m')
      expect(net.violations()).toEqual([])
      return net.result().transactions
    }
    expect(await carried({})).toBeGreaterThan(3 * (await carried({ maxEndorserBlockBytes: 0 })))
  })

  test('certifies at the shortest block time that comes with no warning', async () => {
    const remarksAt = async (blockMs, publicSeed) =>
      (await leios.devnet({ seed: new Uint8Array(32), stakes: [1n], startMs: 0, blockMs, publicSeed }))
        .remarks
    expect(await remarksAt(20, true)).toEqual([expect.stringContaining('at least 200 ms')])
    expect(await remarksAt(900, false)).toEqual([expect.stringContaining('at least 1000 ms')])
    expect([await remarksAt(200, true), await remarksAt(1000, false)]).toEqual([[], []])
    const net = (await loaded({ blockMs: 200 })).load(50).run('9s')
    expect(certifiedEpochs(net)).toEqual([0, 1, 2])
  })

  test('announces nothing while ranking blocks have room', async () => {
    const net = (await loaded({ settings: { maxBlockBytes: 90_112 } })).run('5m')
    expect(net.result().transactions).toBeGreaterThan(100)
    expect(net.elections()).toEqual([])
  })

  test('gives a late joiner the certified endorser blocks', async () => {
    const net = await loaded({ nodes: 5, late: [4] })
    net.run('10m').apply({ do: 'join', nodes: 4 }).load(0).run('10m')
    expect(certifiedEpochs(net)).toContain(0)
    expect(net.query(4, 'log_digest')).toBe(net.query(0, 'log_digest'))
    expect(net.violations()).toEqual([])
  })
})

describe('with no vote', () => {
  function expectUncertifiedProgress(net) {
    expect(certifiedEpochs(net)).toEqual([])
    expect(net.node(0).chain.head.header.height).toBeGreaterThan(10n)
    expect(net.violations()).toEqual([])
  }

  test('from a quorum, the chain goes on', async () => {
    const net = (await loaded({ stakes: [25, 25, 24, 26] })).crash(3).run('10m')
    expect(net.elections().map(({ weight }) => weight)).toContain(74n)
    expectUncertifiedProgress(net)
  })

  test('on late headers, the chain goes on', async () => {
    const net = (await loaded({ link: { latency: '1100ms' } })).run('10m')
    expect(skipped(net, 0)['late-header']).toBeGreaterThan(5)
    expectUncertifiedProgress(net)
  })

  test('on withheld endorser blocks, the chain goes on', async () => {
    const net = (await loaded({ stakes: [1, 1, 1, 10_000], settings: { quorum: 1 } })).apply({
      do: 'withhold',
      nodes: 3,
    })
    expect(skipped(net.run('10m'), 0)['missing-endorser-block']).toBeGreaterThan(5)
    expectUncertifiedProgress(net)
  })

  test('on endorser blocks that the application refuses, the chain goes on', async () => {
    const application = { ...orderedLog, validate: (_state, { transactions }) => transactions.length <= 5 }
    const net = (await loaded({ application })).load(2).run('6m')
    expect(skipped(net, 0)['invalid-endorser-block']).toBeGreaterThan(5)
    expectUncertifiedProgress(net)
  })

  test("on a twin's two headers, the equivocation is reported", async () => {
    const net = (await loaded()).twin(3).apply({ do: 'cut', from: [0, 1, 2, 3], to: '3b' })
    net.run('10m')
    expect(net.reports('block-equivocation')[0].evidence).toHaveLength(2)
    expect(skipped(net, 0).equivocation).toBeGreaterThan(0)
    expect(net.violations()).toEqual([])
  })
})

describe('over epochs', () => {
  test('keys lapse with a warning, and rotation brings the quorum back, across a restart', async () => {
    const net = await loaded({ settings: { slotsPerKesPeriod: 300, maxKesEvolutions: 1 } })
    net.run('11m').command(0, 'key_rotate').command(1, 'key_rotate').command(2, 'key_renew')
    net.run('2m').crash(0, 2).run('1s').restart(0, 2).run('6m')
    expect(net.query(0, 'leios_committee')).toMatchObject({ epoch: 3, keyedStake: '0' })
    expect(net.reports('key-expiring').map(({ node }) => node)).toContain(3)
    net.run('11m')
    expect(certifiedEpochs(net)).toEqual([0, 1, 2, 4, 5])
    expect(net.reports('no-vote-keyless').at(-1)).toMatchObject({
      node: 3,
      detail: expect.stringContaining('expired'),
    })
    expect(net.violations()).toEqual([])
  })

  test('a pool registers and takes the first seat, and another gives up its stake', async () => {
    const net = await loaded({ stakes: [10, 10, 10, 0] })
    net.command(3, 'pool_register', { stake: '80' }).command(0, 'stake_set', { stake: '0' }).run('15m')
    const { seats } = net.query(1, 'leios_committee')
    expect(seats.map(({ stake, keyed }) => [stake, keyed])).toEqual(
      ['80', '10', '10', '0'].map((stake) => [stake, true]),
    )
    expect(certifiedEpochs(net)).toEqual([0, 1, 2])
    expect(net.violations()).toEqual([])
  })

  test('a committee too small for its quorum certifies nothing until the quorum is lowered', async () => {
    const updates = [
      { epoch: 1, committeeSize: 2 },
      { epoch: 2, quorum: '1/2' },
    ]
    const net = (await loaded({ settings: { updates } })).run('15m')
    expect(certifiedEpochs(net)).toEqual([0, 2])
    expect(net.violations()).toEqual([])
  })
})

test('the engine passes the conformance suite under a load that overflows its ranking blocks', async () => {
  await checkConformance(leios, { settings: { maxBlockBytes: 30_000 } })
})
