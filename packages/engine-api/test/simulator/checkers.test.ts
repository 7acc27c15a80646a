// Each checker is shown a fault of the kind that it looks for, in the engine or in the node.
import { invalid } from '@quorate/engine-api'
import { recoveryMs, simulate } from '@quorate/engine-api/simulator'
import { afterEach, expect, test, vi } from 'vitest'
import { Ledger } from '../../src/chain/ledger.js'
import { Mempool } from '../../src/chain/mempool.js'
import { Parking } from '../../src/node/parking.js'
import { Store } from '../../src/node/store.js'
import { Sync } from '../../src/node/sync.js'
import { codesOf, modified, trusting } from './engines.js'

afterEach(() => vi.restoreAllMocks())

const recovery = recoveryMs(5000)

const instantlyFinal = modified(
  (engine) => ({
    apply(parent, block) {
      const verdict = engine.apply(parent, block)
      return verdict.ok ? { ...verdict, value: { ...verdict.value, final: true } } : verdict
    },
  }),
  { finality: true },
)

test('conflicting final blocks are a violation while fewer nodes are Byzantine than the engine tolerates', async () => {
  const net = (await simulate(instantlyFinal)).twin(3).partition([0, 1]).run('11s')
  expect(codesOf(net.violations())).toEqual(['conflicting-finality'])
})

test('with as many as it tolerates, they are outside its assumptions', async () => {
  const net = (await simulate(instantlyFinal)).twin(0, 3).partition([0, 1]).run('11s')
  expect(net.result()).toMatchObject({
    violations: [],
    outsideAssumptions: [{ code: 'conflicting-finality', excuse: expect.stringContaining('hold 2 of 4') }],
  })
})

test('a partition past the rollback limit is outside the assumptions, and so is the split that remains', async () => {
  const net = await simulate(trusting, { limits: { rollbackBlocks: 2 } })
  const { violations, outsideAssumptions } = net.partition([0, 1]).run('1m').heal().run(recovery).result()
  expect(violations).toEqual([])
  expect(codesOf(outsideAssumptions)).toEqual(['deep-fork', 'no-convergence'])
})

test('a node that restarts without a block that it anchored is caught', async () => {
  const { putTips } = Store.prototype
  vi.spyOn(Store.prototype, 'putTips').mockImplementation(function () {
    putTips.call(this, 0n, 0n)
  })
  const net = (await simulate(instantlyFinal)).run('11s').restart(0)
  expect(codesOf(net.violations())).toEqual(['anchor-lost'])
})

test('an honest node that signs a slot again after a restart is caught', async () => {
  const dutiless = modified((engine) => ({
    start(options) {
      const { step } = engine.start(options)
      return {
        step(...input) {
          const { effects, wakeAtMs } = step(...input)
          return { effects: effects.map(({ duty, ...effect }) => effect), wakeAtMs }
        },
      }
    },
  }))
  const play = async (factory, seed) => {
    const net = (await simulate(factory, { seed })).apply({ do: 'load', perSecond: 1, nodes: 1 })
    return codesOf(net.run('5.001s').restart(1).run('1s').violations())
  }
  // Whether the block outlives the crash on disk depends on the seed.
  const seeds = [1, 2, 3, 4, 5, 6]
  expect(await Promise.all(seeds.map((seed) => play(dutiless, seed)))).toContainEqual(['double-signature'])
  expect((await Promise.all(seeds.map((seed) => play(trusting, seed)))).flat()).toEqual([])
})

test('an engine that finds its own honest block invalid is caught', async () => {
  const net = await simulate(modified(() => ({ apply: () => invalid('fussy', 'no') })))
  expect(net.run('6s').violations()[0]).toMatchObject({ code: 'honest-message-refused', node: 1 })
})

test('an exception stops its node and is reported with its stack', async () => {
  const step = (_input, _chain, nowMs) => ({
    effects: nowMs % 10_000 === 0 ? [] : undefined,
    wakeAtMs: nowMs + 1,
  })
  const net = (
    await simulate(
      modified(() => ({ start: () => ({ step }) })),
      { nodes: 1 },
    )
  ).run('1s')
  expect(net.violations()).toMatchObject([
    { code: 'exception', atMs: 1, stack: expect.stringContaining('TypeError') },
  ])
})

test('a chain that the reference engine refuses is caught', async () => {
  const reference = modified(() => ({ verify: (checks) => checks.map(() => false) }))
  expect(codesOf((await simulate(trusting, { reference })).run('6s').violations())).toEqual(['invalid-chain'])
})

test('a result that pauses between the batches of a long chain is the same result', async () => {
  const net = await simulate(trusting)
  net.load(2, 20_000).run('4m')
  const pause = vi.fn(async () => {})
  expect(await net.resultWithPauses(pause)).toEqual(net.result())
  expect(pause.mock.calls.length).toBeGreaterThan(1)
})

test('a transaction that is applied twice is caught', async () => {
  vi.spyOn(Ledger.prototype, 'find').mockReturnValue(undefined)
  vi.spyOn(Mempool.prototype, 'remove').mockReturnValue(undefined)
  expect(codesOf((await simulate(trusting)).load(1).run('11s').violations())).toEqual([
    'transaction-repeated',
  ])
})

test('a transaction that a node drops is lost, unless the node crashed or it expired', async () => {
  const submit = async (lifetime) =>
    (await simulate(trusting, { nodes: 1 })).apply({ do: 'load', perSecond: 1, lifetime }).load(0).run('2s')
  expect((await submit('1h')).restart(0).violations()).toEqual([])
  vi.spyOn(Mempool.prototype, 'add').mockReturnValue(undefined)
  expect((await submit('1s')).violations()).toEqual([])
  expect(codesOf((await submit('1h')).violations())).toEqual(['transaction-lost'])
})

test('a transaction that waits while blocks are empty is caught', async () => {
  vi.spyOn(Mempool.prototype, 'select').mockReturnValue([])
  const net = (await simulate(trusting)).load(1).load(0)
  expect(net.run(recovery).violations()).toEqual([])
  expect(codesOf(net.run(1).violations())).toEqual(['transaction-stranded'])
})

test('a queue is caught past its limit, and not at it', async () => {
  const size = vi.spyOn(Parking.prototype, 'size', 'get').mockReturnValue(8)
  const net = await simulate(trusting, { limits: { parkedMessages: 8 } })
  expect(net.run('6s').violations()).toEqual([])
  size.mockReturnValue(9)
  expect(codesOf(net.run('5s').violations())).toEqual(['queue-overflow'])
})

test('nodes that stay apart are caught once they have had time to recover', async () => {
  vi.spyOn(Sync.prototype, 'seek').mockReturnValue(undefined)
  const net = (await simulate(trusting)).partition([0, 1]).run('3m')
  expect(net.violations()).toEqual([])
  expect(
    net
      .heal()
      .run(recovery - 1)
      .violations(),
  ).toEqual([])
  expect(codesOf(net.run(1).violations())).toEqual(['no-convergence'])
})

test('a stall is a violation unless too much stake is stopped', async () => {
  const idle = modified(() => ({ start: () => ({ step: () => ({ effects: [] }) }) }), { unweighted: false })
  const play = async (stakes) =>
    (await simulate(idle, { stakes }))
      .crash(0)
      .run(recovery + 1)
      .result()
  expect(await play([49, 50])).toMatchObject({
    violations: [{ code: 'no-progress' }],
    outsideAssumptions: [],
  })
  expect(await play([50, 50])).toMatchObject({
    violations: [],
    outsideAssumptions: [{ code: 'no-progress' }],
  })
})
