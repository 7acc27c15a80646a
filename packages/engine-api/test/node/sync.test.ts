import { exportChain, orderedLog, verifyChain } from '@quorate/engine-api'
import { expect, test } from 'vitest'
import { encodeFrame } from '../../src/node/messages.js'
import { blob, block, branch, genesis, note, rig, scriptedEngine, talk, transaction } from './scripted.js'

function boostedNode(options) {
  const net = rig(options)
  const body = blob([transaction('a')])
  const first = block(genesis, { blob: body.id })
  net.gossip(first, body, note({ block: first.id, boost: 10 }))
  net.pass(2)
  net.gossip(...branch(first, 5))
  net.confirm()
  return net
}

test('a late node fetches a long chain in runs, each verified as one batch', () => {
  const limits = { rollbackBlocks: 10 }
  const [ahead, late] = [rig({ limits }), rig({ limits })]
  ahead.gossip(...branch(genesis, 1100))
  talk(ahead, late)
  expect(late.head()).toBe(ahead.head())
  expect(late.batches).toEqual([512, 512, 76])
})

test('a heavier fork is fetched to its end, though its first runs are lighter than the head', () => {
  const [one, other] = [rig(), rig()]
  one.gossip(...branch(genesis, 1200))
  other.gossip(block(genesis, { weight: 1150 }))
  const heaviest = one.head()
  talk(one, other)
  expect([one.head(), other.head()]).toEqual([heaviest, heaviest])
})

test('sync brings the blobs and boosts that make a shorter chain win', () => {
  const [boosted, longer] = [boostedNode({ limits: { rollbackBlocks: 2 } }), rig()]
  longer.gossip(...branch(genesis, 12))
  talk(boosted, longer)
  expect(longer.head()).toBe(boosted.head())
  expect(longer.node.status().weight).toBe(17n)
})

test('a run keeps its valid prefix, and one that was not asked for is dropped', () => {
  const net = rig()
  const good = branch(genesis, 2)
  const forged = block(good[1], { forged: true })
  const last = block(forged)
  const answer = encodeFrame({
    kind: 'blocks',
    more: false,
    items: [...good, forged, last].map(({ bytes }) => bytes),
  })
  net.node.receive('peer', answer)
  expect(net.head()).toBe(genesis.id)
  net.gossip(last)
  net.node.receive('peer', answer)
  expect(net.head()).toBe(good[1].id)
  expect(net.codes()).toEqual(['bad-signature'])
})

test('a silent peer holds up the next one for three seconds only', () => {
  const net = rig()
  const asked = () => net.sent.map(({ peer }) => peer)
  for (const peer of ['silent', 'next']) net.node.receive(peer, block(block(genesis, { peer })).frame)
  net.pass(2999)
  expect(asked()).toEqual(['silent'])
  net.pass(1)
  expect(asked()).toEqual(['silent', 'next'])
})

test('a peer that keeps answering is not interrupted by one that only makes claims', () => {
  const [ahead, late] = [rig(), rig()]
  ahead.gossip(...branch(genesis, 1100))
  ahead.node.connect('late')
  for (const peer of ['ahead', 'silent']) late.node.connect(peer)
  while (ahead.sent.length > 0) {
    for (const { frame } of ahead.sent.splice(0)) late.node.receive('ahead', frame)
    late.node.receive(
      'silent',
      encodeFrame({ kind: 'status', head: { height: 9999n, id: '0x01' }, weight: 1n }),
    )
    for (const { peer, frame } of late.sent.splice(0)) if (peer === 'ahead') ahead.node.receive('late', frame)
  }
  expect(late.head()).toBe(ahead.head())
})

test.each([
  [14_999, 1],
  [15_000, 2],
])('a peer whose answer has been on its way for %i ms has been asked %i times', (ms, times) => {
  const net = rig()
  net.gossip(block(block(genesis)))
  net.pass(ms)
  net.gossip(block(block(genesis, { n: 1 })))
  expect(net.sent).toHaveLength(times)
})

test.each([{}, { rollbackBlocks: 2, snapshotBlocks: 2 }])(
  'a restart with limits %j finds the same head, anchor and weight',
  (limits) => {
    const before = boostedNode({ limits })
    const { head, anchor, weight } = before.node.status()
    expect(rig({ limits, disk: before.disk }).node.status()).toMatchObject({ head, anchor, weight })
  },
)

test('a reorg to a shorter chain leaves none of the old one in the store', () => {
  const net = rig()
  const [old, heavy] = [branch(genesis, 3, { n: 1 }), block(genesis, { weight: 9 })]
  net.gossip(...old, heavy)
  net.confirm()
  expect([...exportChain((key) => net.disk.chain.get(key))]).toEqual([heavy.bytes])
  expect([2n, old[0].id].map((key) => net.node.chain.stored(key))).toEqual([undefined, undefined])
})

test.each([
  ['block/3', block(genesis).bytes, 'store-corrupt'],
  ['block/3', undefined, 'store-corrupt'],
  ['layout', Uint8Array.of(0, 0, 0, 0, 0, 0, 0, 2), 'store-version'],
])('a store with a wrong %s is refused', (key, value, code) => {
  const { disk } = boostedNode()
  disk.chain.set(key, value)
  expect(() => rig({ disk })).toThrow(expect.objectContaining({ code }))
})

test('verifyChain takes what a node exports, and misses no blob', async () => {
  const { disk } = boostedNode()
  const messages = [...exportChain((key) => disk.chain.get(key))]
  const options = { application: orderedLog }
  expect(await verifyChain(scriptedEngine(), messages, options)).toMatchObject({
    valid: true,
    blocks: 6,
    notes: 1,
    transactions: 1,
  })
  expect((await verifyChain(scriptedEngine(), messages.slice(1), options)).error.code).toBe('blob-missing')
})

test.each([
  [{ forged: true }, 'bad-signature'],
  [{ bad: true }, 'bad'],
  [{ parent: '0x01' }, 'broken-link'],
  [{ transactions: [transaction('a')] }, 'transaction-repeated'],
])('verifyChain stops before a block with %j, whatever faults follow', async (fields, code) => {
  const good = block(genesis, { transactions: [transaction('a')] })
  const faulty = block(good, fields)
  async function* stream() {
    for (const { bytes } of [good, faulty, block(faulty), block(genesis, { bad: true })]) yield bytes
  }
  const report = await verifyChain(scriptedEngine(), stream(), { application: orderedLog })
  expect(report).toMatchObject({
    valid: false,
    blocks: 1,
    head: { header: { id: good.id } },
    error: { index: 1, code },
  })
})
