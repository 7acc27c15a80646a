import fc from 'fast-check'
import { expect, test } from 'vitest'
import { blob, block, branch, genesis, note, rig, transaction } from './scripted.js'

test('the heaviest branch is the head, not the longest', () => {
  const net = rig()
  const heavy = block(genesis, { weight: 4 })
  net.gossip(...branch(genesis, 3), heavy)
  expect(net.head()).toBe(heavy.id)
  expect(net.eventsOf('head').at(-1).reverted).toHaveLength(3)
})

test('breakTie is asked at equal weight only', () => {
  const net = rig()
  const [first, tied, winner] = [{ n: 1 }, { n: 2 }, { winsTies: true }].map((fields) =>
    block(genesis, { weight: 2, ...fields }),
  )
  net.gossip(first, tied, block(genesis, { winsTies: true }))
  expect(net.head()).toBe(first.id)
  net.gossip(winner)
  expect(net.head()).toBe(winner.id)
})

test('a boost counts once per key, for the block and all its descendants', () => {
  const net = rig()
  const [short, long] = [branch(genesis, 2, { n: 1 }), branch(genesis, 4)]
  net.gossip(
    ...long,
    ...short,
    note({ block: short[0].id, boost: 2 }),
    note({ block: short[0].id, boost: 2, n: 1 }),
  )
  net.pass(10)
  expect(net.head()).toBe(long[3].id)
  const next = block(short[1])
  net.gossip(next)
  expect(net.head()).toBe(next.id)
  expect(net.node.status().weight).toBe(6n)
})

test('any tree with boosts, in any order, ends on a chain that a naive sum finds heaviest', () => {
  const shapes = fc.array(
    fc.record({
      parent: fc.nat(),
      weight: fc.integer({ min: 1, max: 3 }),
      boost: fc.nat(6),
      order: fc.nat(),
    }),
    { minLength: 1, maxLength: 40 },
  )
  const property = fc.property(shapes, (shape) => {
    const blocks = [{ ...genesis, total: 1 }]
    const messages = shape.flatMap(({ parent, weight, boost, order }, n) => {
      const under = blocks[Math.max(0, blocks.length - 1 - (parent % 4))]
      const made = block(under, { weight, n })
      blocks.push({ ...made, total: under.total + weight + boost })
      return [
        { ...made, order },
        { ...note({ block: made.id, boost }), order: order % 1000 },
      ]
    })
    const net = rig()
    net.gossip(...messages.sort((one, other) => one.order - other.order))
    net.pass(10)
    const heaviest = Math.max(...blocks.map(({ total }) => total))
    expect(blocks.find(({ id }) => id === net.head()).total).toBe(heaviest)
    expect(net.node.status().weight).toBe(BigInt(heaviest))
  })
  fc.assert(property, { seed: 1, numRuns: 100 })
})

test.each([
  [5, true],
  [6, false],
])('with a rollback limit of 5, a reorg %i deep is taken: %s', (depth, taken) => {
  const net = rig({ limits: { rollbackBlocks: 5 } })
  const rival = block(genesis, { weight: 100 })
  net.gossip(...branch(genesis, depth), rival)
  expect(net.head() === rival.id).toBe(taken)
  expect(net.codes()).toEqual(taken ? [] : ['deep-fork'])
})

test('blocks below the anchor leave memory but stay stored', () => {
  const net = rig({ limits: { rollbackBlocks: 10 } })
  const blocks = branch(genesis, 200)
  net.gossip(...blocks)
  const { chain } = net.node
  expect(chain.get(blocks[100].id)).toBeUndefined()
  expect(chain.stored(blocks[100].id)).toEqual(blocks[100].bytes)
  expect(chain.ancestor(net.head(), 170n).header.id).toBe(blocks[169].id)
  expect(chain.isAncestor(blocks[189].id, net.head())).toBe(true)
  expect(chain.isAncestor(net.head(), blocks[189].id)).toBe(false)
  expect(net.node.status().queues.blocks).toBe(10)
})

test.each([{ sideBlocks: 8 }, { sideBytes: 1100 }])(
  'past %j the lightest branches go, and the head stays',
  (limits) => {
    const net = rig({ limits })
    const [main, rival] = [branch(genesis, 5), branch(genesis, 3, { n: 'rival' })]
    net.gossip(...main, ...rival, ...Array.from({ length: 50 }, (_, n) => block(genesis, { n })))
    expect(net.node.status().queues.blocks).toBeLessThanOrEqual(13)
    expect(net.head()).toBe(main[4].id)
    expect(net.node.chain.get(rival[2].id)).toBeDefined()
  },
)

test('a final block wins over a heavier branch, and is reported once it is durable', () => {
  const net = rig()
  const final = block(genesis, { final: true })
  net.gossip(...branch(genesis, 3), final)
  expect(net.head()).toBe(final.id)
  expect(net.eventsOf('anchored')).toEqual([])
  net.confirm()
  expect(net.eventsOf('anchored').map(({ entry }) => entry.header.id)).toEqual([final.id])
})

test('two conflicting final blocks halt the node with evidence, after a restart too', () => {
  const net = rig()
  const ours = branch(genesis, 3, { final: true })
  const theirs = block(genesis, { final: true, n: 1 })
  net.gossip(...ours, block(genesis, { final: true, forged: true }))
  expect(net.node.status().halted).toBe(false)
  net.gossip(theirs, block(ours[2]))
  net.confirm()
  expect(net.eventsOf('halted')[0].evidence).toEqual([ours[0].bytes, theirs.bytes])
  expect(net.head()).toBe(ours[2].id)
  expect(rig({ disk: net.disk }).node.submit(Uint8Array.from(transaction('a'))).code).toBe('halted')
})

test('a block is head only once its blob has come, and a blob that nobody asked for is dropped', () => {
  const net = rig()
  const body = blob([transaction('a')])
  const first = block(genesis, { blob: body.id })
  const second = block(first)
  net.gossip(body, first, second)
  expect(net.head()).toBe(genesis.id)
  expect(net.sent).toHaveLength(1)
  net.node.receive('peer', body.frame)
  expect(net.head()).toBe(second.id)
})
