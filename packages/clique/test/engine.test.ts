import { clique, encodeExecution, snapshotToJson } from '@quorate/clique'
import { encodeTransaction, orderedLog } from '@quorate/engine-api'
import { fromId, toId, unwrap } from '@quorate/engine-api/basics'
import { checkConformance } from '@quorate/engine-api/conformance'
import { simulate } from '@quorate/engine-api/simulator'
import { createPublicClient, custom } from 'viem'
import { describe, expect, test } from 'vitest'
import { address, addresses, codeOf, genesis, grow, key, rules } from './chains.js'

const start = (options = {}) => simulate(clique, { nodes: 4, seed: 7, ...options })

test('Clique passes the conformance suite', async () => {
  expect((await checkConformance(clique)).blocks).toBeGreaterThan(0)
})

describe('a network', () => {
  test('heals after a two-two partition', async () => {
    const net = await start()
    net.partition([0, 1], [2, 3]).run('5m').heal().run('10m')
    expect(net.violations()).toEqual([])
    expect(net.agreedHeight()).toBeGreaterThan(10)
  })

  test('stays deadlocked on a tie with first-seen, and not with EIP-3436', async () => {
    const outcome = async (ties, seed) => {
      const net = (await start({ seed, settings: { ties } })).partition([0, 1], [2, 3]).run('30s')
      const tied = net.node(0).status().weight === net.node(2).status().weight
      return { ties, tied, stuck: net.heal().run('1m').agreedHeight() < 5 }
    }
    const outcomes = await Promise.all(
      [1, 2, 3, 4, 5, 6].flatMap((seed) => ['first-seen', 'eip-3436'].map((ties) => outcome(ties, seed))),
    )
    expect(outcomes).toContainEqual({ ties: 'first-seen', tied: true, stuck: true })
    for (const { ties, tied, stuck } of outcomes) expect(stuck).toBe(tied && ties === 'first-seen')
  })

  test('admits a candidate by a majority, with proposals that survive a restart', async () => {
    const net = await start({ stakes: [1, 1, 1, 0] })
    const candidate = net.engine.identify(net.keys[3])
    net
      .command(0, 'clique_propose', ['$node:3', true])
      .command(0, 'clique_propose', [address.A, true])
      .command(0, 'clique_discard', [address.A])
    net.run('1s').restart(0).run('1m')
    expect(net.query(0, 'clique_proposals')).toEqual({ [candidate]: true })
    expect(net.query(0, 'clique_getSigners')).not.toContain(candidate)
    net.command(1, 'clique_propose', ['$node:3', true]).run('2m')
    expect(net.query(2, 'clique_status').sealerActivity[candidate]).toBeGreaterThan(0)
    expect(net.elections()).toMatchObject([{ weight: 2n, quorum: 2n, total: 3n }])
    expect(net.reports().map(({ code }) => code)).toEqual(['not-a-signer'])
    expect(net.violations()).toEqual([])
  })

  test('with period 0 seals for transactions alone, in turn and at once', async () => {
    const net = await start({ settings: { period: 0 } })
    expect(net.run('1m').agreedHeight()).toBe(0)
    net.submit(0, encodeTransaction(Uint8Array.of(1), net.nowMs + 60_000))
    expect(net.run('400ms').agreedHeight()).toBe(1)
    expect(net.run('1m').node(1).chain.head).toMatchObject({ header: { height: 1n }, weight: 2n })
  })

  test('keeps a pace below one second', async () => {
    const net = await start({ blockMs: 100 })
    expect(net.run('10s').agreedHeight()).toBeGreaterThan(70)
    expect(net.agreedHeight()).toBeLessThanOrEqual(100)
  })

  test("carries an application's roots in its headers", async () => {
    const roots = (state) =>
      encodeExecution({
        stateRoot: fromId(state),
        receiptsRoot: fromId(state),
        logsBloom: new Uint8Array(256),
        gasUsed: 1n,
      })
    const application = {
      ...orderedLog,
      build: (state, { transactions }) => ({ transactions, execution: roots(state) }),
      validate: (state, { execution }) => toId(execution) === toId(roots(state)),
    }
    const net = (await start({ application })).load(2).run('1m')
    expect(net.violations()).toEqual([])
    expect(net.query(0, 'eth_getBlockByNumber', ['0x1'])).toMatchObject({
      stateRoot: orderedLog.genesis,
      gasUsed: '0x1',
    })
    expect(net.agreedHeight()).toBeGreaterThan(10)
  })

  test('warns before the last signer is voted out, and reports it after', async () => {
    const net = await start({ nodes: 1 })
    net.command(0, 'clique_propose', ['$node:0', false]).run('1m')
    expect(net.reports().map(({ code }) => code)).toEqual(['dropping-last-signer', 'no-signers'])
  })
})

describe('a sealer', async () => {
  const engine = await clique.create({ period: 5, timestamp: 1_000_000, signers: addresses('ABCD') })
  const chain = { head: engine.genesis }
  const replica = (name, seed) =>
    engine.start({
      keys: { secretKey: toId(key[name]) },
      seed: Uint8Array.of(seed),
      saved: new Map(),
      sent: [],
    })
  const delayMs = (name, seed) =>
    replica(name, seed).step({ kind: 'wake' }, chain, 1_000_000_000).wakeAtMs - 1_000_005_000
  const seeds = Array.from({ length: 100 }, (_item, seed) => seed)

  test('in turn waits for the period alone, and out of turn up to 500 ms more per signer', () => {
    expect(delayMs('B', 0)).toBe(0)
    const delays = seeds.map((seed) => delayMs('C', seed))
    expect(Math.min(...delays)).toBeGreaterThan(0)
    expect(Math.max(...delays)).toBeGreaterThan(1800)
    expect(Math.max(...delays)).toBeLessThanOrEqual(2000)
  })

  test('draws among the proposals that would change something', () => {
    const drawn = seeds.slice(0, 20).map((seed) => {
      const sealer = replica('B', seed)
      const step = (input) => sealer.step(input, chain, 1_000_005_000).effects
      for (const [name, authorize] of [
        ['A', true],
        ['C', false],
        ['E', true],
        ['F', false],
      ]) {
        step({ kind: 'command', command: engine.parseCommand('clique_propose', [address[name], authorize]) })
      }
      const [{ parent, timeMs }] = step({ kind: 'wake' })
      const [{ bytes }] = step({ kind: 'built', parent, timeMs, payloads: [{ transactions: [] }] })
      return engine.describe(unwrap(engine.decode(bytes))).fields.vote.address
    })
    expect(new Set(drawn)).toEqual(new Set(addresses('CE')))
  })
})

describe("geth's methods", async () => {
  const states = new Map()
  const observe = ({ event }) =>
    event.kind === 'block' && states.set(event.entry.header.id, event.entry.state)
  const net = await start({
    nodes: 5,
    stakes: [1, 1, 1, 1, 0],
    blockMs: 1000,
    limits: { rollbackBlocks: 8 },
    settings: { epoch: 10 },
    observe,
  })
  for (const node of [0, 1, 2])
    net
      .command(node, 'clique_propose', ['$node:4', true])
      .command(node, 'clique_propose', [Object.values(address)[node], true])
  net.load(1).run('100s')
  const client = createPublicClient({
    transport: custom(
      { request: async ({ method, params }) => net.query(0, method, params) },
      { retryCount: 0 },
    ),
  })

  test('give the snapshot of any block, in memory or long gone from it', () => {
    const { chain } = net.node(0)
    expect(chain.ancestor(chain.head.header.id, 40n)).toBeUndefined()
    for (let number = 1; number <= chain.head.header.height; number++) {
      const snapshot = net.query(0, 'clique_getSnapshot', [`0x${number.toString(16)}`])
      expect(snapshot).toEqual(snapshotToJson({ epoch: 10 }, states.get(snapshot.hash)))
      expect(net.query(0, 'clique_getSnapshotAtHash', [snapshot.hash])).toEqual(snapshot)
      expect(net.query(0, 'clique_getSignersAtHash', [snapshot.hash])).toEqual(Object.keys(snapshot.signers))
    }
    expect([
      net.query(0, 'clique_getSigners', ['earliest']).length,
      net.query(0, 'clique_getSigners').length,
    ]).toEqual([4, 5])
  })

  test('name a sealer by number, hash or RLP', () => {
    const { header } = states.get(net.query(0, 'eth_getBlockByNumber', ['0x5']).hash)
    const sealers = ['0x5', header.hash, toId(header.bytes)].map((block) =>
      net.query(0, 'clique_getSigner', [block]),
    )
    expect(sealers).toEqual([header.sealer, header.sealer, header.sealer])
  })

  test('give the status of the 64 blocks before the head', () => {
    const { numBlocks, sealerActivity, inturnPercent } = net.query(0, 'clique_status')
    expect([numBlocks, Object.values(sealerActivity).reduce((total, count) => total + count)]).toEqual([
      64, 64,
    ])
    expect(inturnPercent).toBeGreaterThan(50)
  })

  test('let viem read the chain', async () => {
    const block = await client.getBlock({ blockNumber: 9n })
    expect(await client.getBlock({ blockHash: block.parentHash })).toMatchObject({
      number: 8n,
      timestamp: block.timestamp - 1n,
    })
    expect([await client.getChainId(), await client.getBlockNumber()]).toEqual([
      1337,
      net.node(0).chain.head.header.height,
    ])
    expect(net.node(0).locate(block.transactions[0])).toBeDefined()
    await expect(client.getBlock({ blockNumber: 9999n })).rejects.toMatchObject({
      name: 'BlockNotFoundError',
    })
  })

  test.each([
    ['unknown-block', 'clique_getSnapshot', ['0xffff']],
    ['bad-params', 'clique_getSnapshot', [5]],
    ['bad-params', 'eth_getBlockByNumber', ['finalized']],
    ['bad-params', 'eth_getBlockByHash', []],
    ['unknown-method', 'constructor', []],
  ])('refuse as %s the call %s %j', (code, method, params) => {
    expect(() => net.query(0, method, params)).toThrow(expect.objectContaining({ code }))
  })
})

describe('settings and snapshots', () => {
  test.each([
    ['signers: is missing', { period: 5 }],
    ['perod: is not a known key', { period: 5, signers: [address.A], perod: 1 }],
    ['signers[0]: expected 20 bytes', { period: 5, signers: ['0x12'] }],
    ['signers: cannot be given with checkpoint', { period: 5, signers: [address.A], checkpoint: '0x00' }],
    ['start at block 0', { period: 5, checkpoint: toId(grow(genesis('A'), 'A')[1].header.bytes) }],
  ])('bad settings are refused with "%s"', async (message, settings) => {
    await expect(clique.create(settings)).rejects.toThrow(message)
  })

  test('a stored snapshot keeps votes and recents, and has a version', async () => {
    const engine = await clique.create({ period: 5, signers: [address.A] })
    const state = grow(genesis('ABCDE'), 'A+F B-C C+F D-C').at(-1)
    const bytes = engine.snapshot({ state })
    const restored = unwrap(engine.restore(bytes)).state
    expect(snapshotToJson(rules.config, restored)).toEqual(snapshotToJson(rules.config, state))
    expect([restored.totalDifficulty, restored.blocksSinceTurn]).toEqual([
      state.totalDifficulty,
      state.blocksSinceTurn,
    ])
    expect(engine.restore(bytes.with(3, 2)).detail).toContain('expected version 1, got 2')
    expect(codeOf(engine.restore(bytes.subarray(1)))).toBe('malformed-snapshot')
  })
})
