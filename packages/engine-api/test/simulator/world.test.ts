import { seededRandom } from '@quorate/engine-api'
import { formatDuration, parseDuration } from '@quorate/engine-api/simulator'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { Recent } from '../../src/basics/index.js'
import { settlementTimes } from '../../src/simulator/records/settlement.js'
import { CountTable } from '../../src/simulator/world/counts.js'
import { Disk } from '../../src/simulator/world/disk.js'
import { Network } from '../../src/simulator/world/network.js'
import { share } from '../../src/simulator/world/sharing.js'
import { Timeline } from '../../src/simulator/world/timeline.js'
import { Volume } from '../../src/simulator/world/volume.js'

const seeded = { seed: 1, numRuns: 100 }
const random = () => seededRandom(new Uint8Array(), 'test')

test.each([
  ['250ms', 250],
  ['90s', 90_000],
  ['1h30m', 5_400_000],
  [' 1.5 M ', 90_000],
  ['0', 0],
  [40, 40],
])('the duration %j is %d ms', (text, ms) => expect(parseDuration(text)).toBe(ms))

test.each(['5', '5 minutes', '-1s', '', 'm', '289h', 1.5])('the duration %j is refused', (text) => {
  expect(() => parseDuration(text)).toThrow(expect.objectContaining({ code: 'bad-duration' }))
})

test('a duration reads back as it was written', () => {
  fc.assert(
    fc.property(fc.nat(1e9), (ms) => parseDuration(formatDuration(ms)) === ms),
    seeded,
  )
})

test('events run in order of time, then of scheduling, and none before its time', () => {
  const property = fc.property(fc.array(fc.nat(30)), fc.nat(30), (times, untilMs) => {
    const timeline = new Timeline()
    const ran = []
    for (const [index, atMs] of times.entries()) timeline.after(atMs, () => ran.push([timeline.nowMs, index]))
    timeline.advance(untilMs)
    const due = times.map((atMs, index) => [atMs, index]).filter(([atMs]) => atMs <= untilMs)
    expect(ran).toEqual(due.sort((left, right) => left[0] - right[0]))
  })
  fc.assert(property, seeded)
})

test('a crash keeps nothing of an open write, its chain part or all of it, never the journal alone', () => {
  const draw = random()
  const outcomes = new Set()
  for (let crash = 0; crash < 40; crash++) {
    const disk = new Disk(new Volume())
    disk.begin({ chain: new Map([['a', Uint8Array.of(1)]]), journal: new Map([['b', Uint8Array.of(2)]]) })
    disk.losePower(draw)
    outcomes.add(`${disk.read('a')?.length ?? 0}${disk.journal.size}`)
  }
  expect(outcomes).toEqual(new Set(['00', '10', '11']))
})

describe('the network', () => {
  function wire(changes = {}, nodes = 3) {
    const timeline = new Timeline()
    const link = {
      latency: 10,
      jitter: 0,
      loss: 0,
      duplicate: 0,
      reorder: 0,
      bytesPerSecond: 1 / 0,
      ...changes,
    }
    const network = new Network(timeline, random(), nodes, link)
    const ports = Array.from({ length: nodes }, (_, index) => network.addPort(index, false))
    const heard = []
    const open = (port) =>
      port.open(({ message }) => heard.push({ to: port.slot, atMs: timeline.nowMs, message }))
    ports.forEach(open)
    const message = (length = 1) => ({
      bytes: new Uint8Array(length),
      history: { traffic: { messages: 0, bytes: 0 } },
    })
    const burst = (count, length) => {
      for (let sent = 0; sent < count; sent++) network.send(ports[0], ports[1], message(length))
      timeline.advance(100_000)
      return heard.map(({ atMs }) => atMs)
    }
    return { timeline, network, ports, heard, open, message, burst }
  }

  test('gossip reaches each other node once, whoever repeats it, and again only a node that restarted', () => {
    const { timeline, network, ports, heard, open, message } = wire({ duplicate: 1 })
    const rumour = message()
    network.broadcast(ports[0], rumour)
    timeline.advance(100)
    network.broadcast(ports[1], rumour)
    timeline.advance(200)
    expect(heard.map(({ to }) => to)).toEqual([1, 2])
    open(ports[0])
    open(ports[2])
    network.broadcast(ports[0], rumour)
    timeline.advance(300)
    expect(heard.map(({ to }) => to)).toEqual([1, 2, 2])
  })

  test('a message in flight is lost to a partition', () => {
    const { timeline, network, ports, heard, message } = wire()
    network.broadcast(ports[0], message())
    timeline.advance(5)
    ports[1].side = 1
    timeline.advance(100)
    expect(heard.map(({ to }) => to)).toEqual([2])
  })

  test('a delay lies from the latency to the latency plus the jitter', () => {
    expect(new Set(wire({ jitter: 3 }).burst(100))).toEqual(new Set([10, 11, 12, 13]))
  })

  test('a large network rounds arrivals to half the latency', () => {
    expect(new Set(wire({ jitter: 10 }, 33).burst(100))).toEqual(new Set([10, 15, 20]))
  })

  test('loss, duplication and reordering strike their share of messages', () => {
    expect(wire({ loss: 0.25 }).burst(4000).length / 4000).toBeCloseTo(0.75, 1)
    expect(wire({ duplicate: 0.25 }).burst(4000).length / 4000).toBeCloseTo(1.25, 1)
    expect(
      wire({ reorder: 0.25 })
        .burst(4000)
        .filter((atMs) => atMs > 10).length / 4000,
    ).toBeCloseTo(0.25, 1)
  })

  test('bandwidth queues messages, and drops them past 30 s of backlog', () => {
    const times = wire({ bytesPerSecond: 1000 }).burst(50, 1000)
    expect(times.slice(0, 3)).toEqual([1010, 2010, 3010])
    expect(times).toHaveLength(30)
  })
})

test("a column of the count table behaves as a node's own `Recent`", () => {
  const operation = fc.tuple(
    fc.constantFrom('set', 'set', 'age', 'restart'),
    fc.nat(1),
    fc.constantFrom('a', 'b'),
    fc.nat(255),
  )
  const property = fc.property(fc.array(operation, { size: 'medium' }), (operations) => {
    const table = new CountTable(2)
    const fresh = (node) => [table.column(node), new Recent(100)]
    const pairs = [fresh(0), fresh(1)]
    for (const [name, node, key, value] of operations) {
      if (name === 'restart') pairs[node] = fresh(node)
      else for (const counts of pairs[node]) counts[name](key, value)
      for (const [column, model] of pairs) expect(column.get(key)).toBe(model.get(key))
    }
  })
  fc.assert(property, seeded)
})

describe('sharing', () => {
  function counted() {
    const batches = []
    const inner = new Proxy(
      {
        screen: (unverified) => ({ ok: true, unverified }),
        verify(checks) {
          batches.push(checks.length)
          return checks.map(
            ({ scheme, keys, message }) => scheme === 'a' && keys.length === 1 && keys[0][0] === message[0],
          )
        },
      },
      { get: (target, key) => target[key] ?? (() => {}) },
    )
    return { batches, engine: share(inner).engine }
  }
  const check = (changes = {}) => ({
    scheme: 'a',
    keys: [Uint8Array.of(1)],
    message: Uint8Array.of(1),
    signature: Uint8Array.of(9),
    ...changes,
  })

  test('an answer is reused only for a check that is the same in every part', () => {
    const { batches, engine } = counted()
    expect([engine.verify([check()]), engine.verify([check()])]).toEqual([[true], [true]])
    const others = [
      { scheme: 'b' },
      { keys: [] },
      { keys: [Uint8Array.of(2)] },
      { message: Uint8Array.of(2) },
    ]
    expect(engine.verify(others.map(check))).toEqual([false, false, false, false])
    expect(batches).toEqual([1, 4])
  })

  test('two signatures of one bucket are verified apart', () => {
    const { batches, engine } = counted()
    for (const signature of [Uint8Array.of(1, 0), Uint8Array.of(0, 31)]) engine.verify([check({ signature })])
    expect(batches).toEqual([1, 1])
  })

  test('what any node has screened is verified in one batch', () => {
    const { batches, engine } = counted()
    const checks = [1, 2, 3].map((byte) => check({ signature: Uint8Array.of(byte) }))
    for (const one of checks) engine.screen([one])
    for (const one of checks) engine.verify([one])
    expect(batches).toEqual([3])
  })
})

test('a block settles when the weight on it, boosts included, first reaches the threshold', () => {
  const block = fc.record({ gapMs: fc.nat(5), weight: fc.bigInt(1n, 3n), boost: fc.option(fc.nat(20)) })
  const property = fc.property(fc.array(block), fc.bigInt(1n, 8n), (drawn, needed) => {
    let seenMs = 0
    const chain = drawn.map(({ gapMs, weight, boost }) => {
      seenMs += gapMs
      return { seenMs, weight, boosts: boost === null ? [] : [{ weight: 5n, atMs: seenMs + boost }] }
    })
    const naive = chain.flatMap((_block, index) => {
      const gains = [
        ...chain.slice(index + 1).map(({ seenMs: atMs, weight }) => ({ atMs, weight })),
        ...chain.slice(index).flatMap(({ boosts }) => boosts),
      ]
      const weightAt = (ms) => gains.reduce((sum, { atMs, weight }) => (atMs <= ms ? sum + weight : sum), 0n)
      const times = gains.map(({ atMs }) => atMs).filter((ms) => weightAt(ms) >= needed)
      return times.length > 0 ? [Math.min(...times)] : []
    })
    expect(settlementTimes(chain, false, needed)).toEqual(naive)
  })
  fc.assert(property, seeded)
})

test('a final block settles its ancestors', () => {
  expect(settlementTimes([{}, { finalMs: 9 }, {}, { finalMs: 7 }, {}], true, 0n)).toEqual([7, 7, 7, 7])
})
