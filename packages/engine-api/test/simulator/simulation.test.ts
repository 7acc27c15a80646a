import { digestId, encodeTransaction, verifyChain } from '@quorate/engine-api'
import { checkScenario, runScenario, simulate } from '@quorate/engine-api/simulator'
import { describe, expect, test } from 'vitest'
import { heightsOf, modified, roundRobin, trusting } from './engines.js'

const refusal = (code) => expect.objectContaining({ code })

test('a partition forks the chain, and healing undoes the shorter side', async () => {
  const net = await simulate(trusting)
  net.load(1).partition([0]).run('41s')
  expect(heightsOf(net, [0, 1])).toEqual([2, 6])
  expect(net.agreedHeight()).toBe(0)
  expect(
    net
      .heal()
      .load(0)
      .runUntil(() => net.hasRecovered(2), '5m').elapsedMs,
  ).toBeLessThan(120_000)
  const result = net.result()
  expect(result).toMatchObject({ violations: [], deepestReorg: 2, submitted: 42, transactions: 42 })
  expect(result.faults).toEqual([{ kind: 'partition', nodes: [0], fromMs: 0, toMs: 41_000 }])
  expect(result.blocks.filter(({ canonical }) => !canonical).map(({ author }) => author)).toEqual([0, 0])
  expect((await verifyChain(net.engine, net.exportChain(0))).blocks).toBe(result.height)
})

test('a transaction is timed from its submission to its block, and to four blocks on top', async () => {
  const net = (await simulate(trusting)).run('1s')
  expect(net.submit(2, encodeTransaction(Uint8Array.of(1), net.nowMs + 60_000)).ok).toBe(true)
  const { inclusionMs, settlementMs } = net.run('30s').result()
  expect([inclusionMs, settlementMs]).toEqual([[expect.closeTo(4000, -1)], [expect.closeTo(24_000, -1)]])
})

test('the history depends on the seed, and not on sharing or on how the run is sliced', async () => {
  const play = async (options, slices) => {
    const net = await simulate(trusting, { link: { loss: 0.1 }, ...options })
    net.load(2).apply({ at: '7s', for: '9s', do: 'crash', nodes: 1 })
    for (const slice of slices) net.run(slice).violations()
    return net.digest()
  }
  const digest = await play({ seed: 1 }, ['1m'])
  expect(await play({ seed: 1, sharing: false }, ['1ms', '29.999s', '30s'])).toBe(digest)
  expect(await play({ seed: 2 }, ['1m'])).not.toBe(digest)
})

test('nodes that share the built-in application reach the states that each would alone, on both sides of a fork', async () => {
  const play = async (sharing) => {
    const net = await simulate(trusting, { seed: 1, sharing })
    const states = () => [0, 1, 2, 3].map((node) => net.query(node, 'log_digest'))
    net.load(2).run('20s').partition([0, 1], [2, 3]).run('30s')
    const apart = states()
    net.heal().run('30s')
    return [apart, states()]
  }
  const shared = await play(true)
  expect(shared[0][0]).not.toBe(shared[0][2])
  expect(shared).toEqual(await play(false))
})

test('an archive takes old records and changes nothing, and its failure is not blamed on a node', async () => {
  const play = async (archive) => {
    const net = await simulate(trusting, { archive, late: [3] })
    net.load(2, 20_000).run('4m').restart(0).apply({ do: 'join', nodes: 3 }).run('1m')
    return [net.result().violations, net.digest(), net.exportChain(3).map(digestId)]
  }
  let reads = 0
  const keep = (bytes) => () => ++reads && bytes.slice()
  const [plain, archived] = [await play(), await play({ keep })]
  expect(plain[0]).toEqual([])
  expect(archived).toEqual(plain)
  expect(reads).toBeGreaterThan(0)
  await expect(play({ keep: () => expect.unreachable('the disk is full') })).rejects.toThrow('disk is full')
})

test('a cut works one way', async () => {
  const net = (await simulate(trusting, { nodes: 2 })).apply({ do: 'cut', from: 1 }).run('11s')
  const authors = net.result().blocks.map(({ author, height }) => [author, height])
  expect(authors).toEqual([
    [undefined, 0],
    [1, 1],
    [0, 1],
  ])
  expect(net.node(1).chain.get(net.node(0).chain.head.header.id)).toBeDefined()
})

test('a node restarts from its disk, and one that joins late catches up', async () => {
  const net = (await simulate(trusting, { late: [3] })).run('31s').crash(0)
  expect(() => net.node(0)).toThrow(refusal('node-down'))
  expect(heightsOf(net.run('10s').restart(0), [0, 1])).toEqual([5, 5])
  expect(heightsOf(net.apply({ do: 'join', nodes: 3 }).run('2s'), [3])).toEqual([net.agreedHeight()])
  expect(net.agreedHeight()).toBeGreaterThanOrEqual(5)
})

test('a crash while signing falls inside the write, so nothing was sent', async () => {
  const net = (await simulate(trusting)).apply({ do: 'crash', nodes: 1, when: 'signing' }).run('6s')
  expect(net.result()).toMatchObject({ height: 0, faults: [{ kind: 'crash', fromMs: 5001 }] })
})

test('an ambush mutes the first node to reach a height, and crashes the others', async () => {
  const net = (await simulate(trusting)).apply({ do: 'ambush', for: '3s', down: '1s' }).run('7s')
  expect(heightsOf(net, [0, 1, 2, 3])).toEqual([0, 1, 0, 0])
  expect(net.result().faults.map(({ kind, nodes }) => `${kind} ${nodes}`)).toEqual([
    'cut 1',
    'crash 0',
    'crash 2',
    'crash 3',
  ])
})

test("a fast clock signs early, and the others wait for the block's time", async () => {
  const net = (await simulate(trusting)).apply({ do: 'skew', nodes: 1, by: '2s' })
  expect(heightsOf(net.run('4s'), [0, 1])).toEqual([0, 1])
  expect(heightsOf(net.run('1.1s'), [0, 1])).toEqual([1, 1])
})

test('nodes beyond the validator limit follow without keys', async () => {
  const net = (
    await simulate(
      modified(() => ({}), { maxValidators: 2 }),
      { nodes: 40 },
    )
  ).run('21s')
  expect(net.keys.filter(Boolean)).toHaveLength(2)
  expect(net.node(39).status().peers).toBeLessThanOrEqual(10)
  expect(net.result()).toMatchObject({ nodes: 40, validators: 2, height: 4, violations: [] })
})

test('an existing network runs on its own settings and keys', async () => {
  const network = await roundRobin.devnet({
    seed: Uint8Array.of(1),
    stakes: [1n, 1n],
    startMs: 0,
    blockMs: 1000,
  })
  expect((await simulate(trusting, { network })).run('5.5s').result()).toMatchObject({ nodes: 2, height: 5 })
})

test('`$node:` stands for a signer at any depth', async () => {
  const net = await simulate(modified(() => ({ query: (_method, params) => params })))
  const id = net.engine.identify(net.keys[2])
  expect(net.query(0, 'echo', [{ who: '$node:2' }, 'node:2'])).toEqual([{ who: id }, 'node:2'])
})

describe('a Byzantine node', () => {
  test('signs two blocks for one slot as twins, and no honest node is blamed', async () => {
    const net = (await simulate(trusting))
      .twin(1)
      .partition([0, 1])
      .apply({ do: 'load', perSecond: 1, nodes: 0 })
    const { blocks, violations } = net.run('6s').result()
    expect(blocks.filter(({ author }) => author === 1)).toHaveLength(2)
    expect(violations).toEqual([])
  })

  test.each([
    [{ do: 'silence' }, [0, 0]],
    [{ do: 'silence', to: 0 }, [0, 1]],
    [{ do: 'delay', by: '1s' }, [0, 0]],
    [{ do: 'delay', by: '100ms' }, [1, 1]],
    [{ do: 'withhold' }, [1, 1]],
  ])('that does %j leaves others at heights %j', async (step, heights) => {
    const net = (await simulate(trusting)).apply({ ...step, nodes: 1 }).run('5.5s')
    expect(heightsOf(net, [0, 2])).toEqual(heights)
  })

  test('has its corrupted messages refused, and its real ones taken', async () => {
    const refused = []
    const observe = ({ event }) => event.kind === 'refused' && refused.push(event.from)
    const net = (await simulate(roundRobin, { observe })).apply({ do: 'corrupt', nodes: 1 }).run('31s')
    expect(new Set(refused)).toEqual(new Set(['1']))
    expect(net.result()).toMatchObject({ height: 6, violations: [] })
  })

  test('adds to the traffic by replaying, and changes nothing else', async () => {
    const [calm, noisy] = [
      await simulate(trusting),
      (await simulate(trusting)).apply({ do: 'replay', nodes: 1 }),
    ]
    const [before, after] = [calm, noisy].map((net) => net.run('1m').result())
    expect(after.traffic.sync.messages).toBeGreaterThan(before.traffic.sync.messages)
    expect(after.blocks.map(({ id }) => id)).toEqual(before.blocks.map(({ id }) => id))
  })
})

describe('a scenario', () => {
  test("adds an engine's own settings and steps, and notes a command that the engine lacks", async () => {
    const net = await runScenario(trusting, {
      duration: '10.5s',
      steps: [{ at: '1s', do: 'stake', node: 0, stake: 5 }],
      engines: {
        'round-robin': { settings: { slotMs: 1000 }, steps: [{ at: '10s', do: 'join', nodes: 3 }] },
        other: { steps: [{ do: 'crash', nodes: [0, 1, 2] }] },
      },
    })
    expect(net.result()).toMatchObject({
      height: 8,
      faults: [{ kind: 'join', nodes: [3], fromMs: 0, toMs: 10_000 }],
      remarks: [expect.stringContaining('At 1s node 0 refused a change of stake: unknown method')],
    })
  })

  test.each([
    [{ version: 2 }, 'version: this release reads version 1'],
    [{ node: 4 }, 'node: is not a known key'],
    [{ nodes: 2, stakes: [1, 1, 1] }, 'stakes: expected at most 2'],
    [{ stakes: [0, 0] }, 'stakes: expected at least one stake above zero'],
    [{ steps: ['heal'] }, 'steps[0]: expected a step such as'],
    [{ steps: [{ do: 'explode' }] }, 'steps[0].do: expected one of load, link'],
    [{ steps: [{ do: 'heal', at: 30 }] }, 'steps[0].at: expected a duration with its unit'],
    [{ steps: [{ do: 'heal', at: '21m' }] }, 'steps[0].at: is after the end'],
    [{ steps: [{ do: 'crash' }] }, 'steps[0].nodes: is missing'],
    [{ steps: [{ do: 'crash', nodes: 4 }] }, 'steps[0].nodes: there is no node 4'],
    [{ steps: [{ do: 'crash', nodes: '1b' }] }, 'steps[0].nodes: no earlier twin step makes 1b'],
    [{ steps: [{ do: 'partition', groups: [[0], [0]] }] }, 'steps[0].groups: names node 0 twice'],
    [{ steps: [{ do: 'link', loss: 5 }] }, 'steps[0].loss: expected a number from 0 to 1'],
    [
      { engines: { x: { steps: [{ do: 'twin', nodes: 9 }] } } },
      'engines.x.steps[0].nodes: there is no node 9',
    ],
  ])('%j is refused with its path', (scenario, message) => {
    expect(() => checkScenario(scenario)).toThrow(message)
    expect(() => checkScenario(scenario)).toThrow(refusal('bad-scenario'))
  })
})

test('mistaken options and calls are refused by name', async () => {
  await expect(simulate(trusting, { nodes: 0 })).rejects.toThrow('nodes: expected a whole number from 1')
  await expect(simulate(trusting, { late: [4] })).rejects.toThrow(refusal('unknown-node'))
  const net = await simulate(trusting)
  expect(() => net.partition([0], [7])).toThrow(refusal('unknown-node'))
  expect(() => net.command(0, 'fly')).toThrow(refusal('unknown-method'))
})
