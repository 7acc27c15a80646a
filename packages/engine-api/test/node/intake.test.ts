import { maxMessageBytes } from '@quorate/engine-api'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { decodeFrame, encodeFrame } from '../../src/node/messages.js'
import { block, branch, genesis, note, rig, transaction } from './scripted.js'

test.each([
  [{ bad: true }, 'bad'],
  [{ forged: true }, 'bad-signature'],
  [{ height: 2 }, 'broken-link'],
  [{ timeMs: -1 }, 'broken-link'],
])('a block with %j is neither stored nor relayed', (fields, code) => {
  const net = rig()
  expect(net.gossip(block(genesis, fields))).toEqual(['reject'])
  expect(net.eventsOf('refused')).toMatchObject([{ from: 'peer', refusal: { code } }])
  expect(net.eventsOf('block')).toEqual([])
})

test('notes are verified as one batch before any is relayed, and a forgery spoils only itself', () => {
  const net = rig()
  const verdicts = net.gossip(note({ n: 1 }), note({ forged: true }), note({ n: 2 }))
  expect([verdicts, net.inputsOf('note')]).toEqual([[], []])
  net.pass(2)
  expect(verdicts).toEqual(['accept', 'reject', 'accept'])
  expect(net.batches).toEqual([3])
  expect(net.inputsOf('note')).toHaveLength(2)
})

test('two verified messages pass per turn, and forgeries use none of it up', () => {
  const net = rig()
  const turn = 'vote/1'
  const verdicts = net.gossip(note({ turn, forged: true }), ...[1, 2, 3].map((n) => note({ turn, n })))
  net.pass(2)
  expect(verdicts).toEqual(['reject', 'accept', 'accept', 'ignore'])
  expect(net.gossip(...[1, 2, 3].map((n) => block(genesis, { turn: 'slot/1', n })))).toEqual([
    'accept',
    'accept',
    'ignore',
  ])
})

test('two forms of a certificate pass per topic', () => {
  const net = rig()
  const verdicts = net.gossip(...[1, 2, 3].map((n) => note({ topic: 'round 1', n })))
  net.pass(2)
  expect(verdicts).toEqual(['accept', 'accept', 'ignore'])
})

test('an early note waits for its block, then goes straight to the other neighbours', () => {
  const net = rig()
  const named = block(genesis)
  const vote = note({ block: named.id })
  for (const peer of ['peer', 'other']) net.node.connect(peer)
  expect(net.gossip(vote, named)).toEqual(['ignore', 'accept'])
  net.pass(2)
  expect(net.inputsOf('note')).toHaveLength(1)
  expect(net.sent.filter(({ frame }) => frame === vote.frame).map(({ peer }) => peer)).toEqual(['other'])
})

test('a note that is early by the clock is tried again', () => {
  const net = rig()
  net.gossip(note({ notBeforeMs: 1500 }))
  net.pass(400)
  expect(net.inputsOf('note')).toHaveLength(0)
  net.pass(200)
  expect(net.inputsOf('note')).toHaveLength(1)
})

test.each([
  [30_000, true],
  [30_001, false],
])('a block dated %i ms ahead is taken when its time comes: %s', (aheadMs, taken) => {
  const net = rig()
  const future = block(genesis, { timeMs: net.nowMs + aheadMs })
  net.gossip(future)
  net.pass(aheadMs - 1)
  expect(net.head()).toBe(genesis.id)
  net.pass(1)
  expect(net.head() === future.id).toBe(taken)
})

test("a flood of orphans pushes out its own sender's messages only", () => {
  const net = rig({ limits: { parkedMessages: 10 } })
  const [parent, orphan] = branch(genesis, 2)
  net.node.receive('honest', orphan.frame)
  net.gossip(...branch(block(genesis, { n: 1 }), 100))
  expect(net.node.status().queues.parked).toBe(10)
  net.gossip(parent)
  expect(net.head()).toBe(orphan.id)
  net.pass(60_000)
  expect(net.node.status().queues.parked).toBe(0)
})

test('a few large early messages do not push out many small ones of another peer', () => {
  const net = rig({ limits: { parkedBytes: 10_000 } })
  for (let n = 0; n < 20; n++) net.node.receive('honest', note({ n, notBeforeMs: 1500 }).frame)
  net.gossip(...[1, 2, 3, 4].map((n) => note({ n, notBeforeMs: 90_000, filler: 'x'.repeat(4000) })))
  net.pass(600)
  expect(net.inputsOf('note')).toHaveLength(20)
})

test('a waiting transaction does not hold on to the message that brought it', () => {
  const net = rig()
  const transactions = [transaction('a'), transaction('x'.repeat(9000), 0)].map((bytes) =>
    Uint8Array.from(bytes),
  )
  net.node.receive('peer', encodeFrame({ kind: 'transactions', transactions }))
  net.act({ kind: 'build', parent: genesis.id, timeMs: net.nowMs, author: '0x', maxBytes: [100] })
  expect(net.inputsOf('built')[0].payloads[0].transactions[0].buffer.byteLength).toBe(transactions[0].length)
})

test('an offered note is answered at once', () => {
  const { node, inputsOf } = rig()
  expect(node.offer(note({ forged: true }).bytes).code).toBe('bad-signature')
  expect(node.offer(block(genesis).bytes).code).toBe('not-a-note')
  expect(node.offer(note().bytes).ok).toBe(true)
  expect(inputsOf('note')).toHaveLength(1)
})

test('the size limit holds to the byte', () => {
  const net = rig()
  for (const extra of [0, 1]) net.node.receive('peer', new Uint8Array(maxMessageBytes + extra))
  expect(net.codes()).toEqual(['not-json', 'message-too-large'])
})

test('any bytes are refused or are the one encoding of a message', () => {
  const { node } = rig()
  const property = fc.property(
    fc.integer({ min: 1, max: 7 }),
    fc.uint8Array({ maxLength: 40, max: 9 }),
    (kind, body) => {
      const bytes = Uint8Array.of(kind, ...body)
      const frame = decodeFrame(bytes)
      node.receive('peer', bytes)
      expect(frame ? encodeFrame(frame) : bytes).toEqual(bytes)
    },
  )
  fc.assert(property, { seed: 1, numRuns: 2000 })
})
