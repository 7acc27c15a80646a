import { accept, digestId, exportChain } from '@quorate/engine-api'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { blob, block, branch, genesis, note, rig, scriptedEngine, talk, transaction } from './scripted.js'

const limits = { wholeBlocks: 2 }
const brief = transaction('brief', 500)
const first = block(genesis, { transactions: [brief] })

/** A node on `first` and some blocks dated `timeMs`, with the keys that it has read since. */
function buried(blocks, timeMs = 0, options = {}) {
  const net = rig({ limits, ...options })
  const rest = branch(first, blocks, { timeMs })
  net.gossip(first, ...rest)
  net.confirm()
  const reads = []
  const read = net.disk.chain.get.bind(net.disk.chain)
  net.disk.chain.get = (key) => reads.push(key) && read(key)
  return { net, rest, reads }
}

test.each([
  [1, []],
  [2, ['block/1']],
])('under %i blocks, a block is read from %j', (blocks, keys) => {
  const { net, reads } = buried(blocks)
  expect(net.node.chain.get(first.id).payload.transactions).toEqual([Uint8Array.from(brief)])
  expect(reads).toEqual(keys)
})

test('an entry that was shelved stays whole after its block has left the store and the tree', () => {
  const { net } = buried(3)
  const held = net.node.chain.get(first.id)
  const { entry } = net.eventsOf('block')[0]
  expect(held).not.toBe(entry)
  net.gossip(block(genesis, { final: true }))
  expect(net.node.chain.get(first.id)).toBeUndefined()
  for (const [key, value] of Object.entries(entry)) expect(held[key]).toEqual(value)
})

test.each([
  ['block', (entry) => ({ ...entry, block: { ...entry.block, marked: true } })],
  ['payload', (entry) => ({ ...entry, payload: { ...entry.payload, marked: true } })],
])('an entry whose %s is not the decoded one is never shelved', (part, change) => {
  const scripted = scriptedEngine()
  const apply = (parent, fields) => accept(change(scripted.apply(parent, fields).value))
  const { net } = buried(3, 0, { engine: { ...scripted, apply } })
  expect(net.node.chain.get(first.id)[part].marked).toBe(true)
})

test('a transaction that the ledger has forgotten is still found above the anchor', () => {
  const { net } = buried(3, 501)
  const id = digestId(Uint8Array.from(brief))
  expect(net.node.locate(id)).toEqual({ block: first.id, height: 1n, anchored: false })
  expect(net.node.locate(id.slice(0, 8).padEnd(66, '0'))).toBeUndefined()
})

test.each([
  [500, 1],
  [501, 0],
])(
  'under blocks dated %i, the ledger holds %i of the transactions that expire at 500',
  (timeMs, receipts) => {
    expect(buried(3, timeMs).net.node.status().queues.receipts).toBe(receipts)
  },
)

test('a deep fork cannot repeat a transaction that the ledger had forgotten', () => {
  const { net, rest } = buried(3, 501)
  net.gossip(block(first, { timeMs: 500, weight: 9, transactions: [brief] }))
  expect(net.codes()).toEqual(['transaction-repeated'])
  expect(net.head()).toBe(rest.at(-1).id)
})

test('a deep fork is not judged without the receipts that the store has lost', () => {
  const { net } = buried(3, 501)
  net.disk.chain.delete('receipts/1')
  expect(() => net.gossip(block(first, { timeMs: 500, weight: 9, transactions: [brief] }))).toThrow(
    expect.objectContaining({ code: 'store-corrupt' }),
  )
})

test('a shelved block is served with its blob and its proofs, a late one too', () => {
  const net = rig({ limits })
  const body = blob([brief])
  const named = block(genesis, { blob: body.id })
  const proof = note({ block: named.id, boost: 5 })
  net.gossip(named, body, ...branch(named, 3), proof)
  net.pass(10)
  const peer = rig()
  talk(net, peer)
  peer.confirm()
  const served = [...exportChain((key) => peer.disk.chain.get(key))]
  expect(served.slice(0, 3)).toEqual([body.bytes, named.bytes, proof.bytes])
  expect(peer.head()).toBe(net.head())
})

test.each([
  ['lost', undefined],
  ['swapped', block(genesis).bytes],
])('a shelved block that the store has %s stops the reorg that needs it', (_name, bytes) => {
  const { net } = buried(3)
  net.disk.chain.set('block/1', bytes)
  expect(() => net.gossip(block(genesis, { weight: 9 }))).toThrow(
    expect.objectContaining({ code: 'store-corrupt' }),
  )
})

test('the head stays whole under any limit, and so can be evidence for a halt', () => {
  const net = rig({ limits: { wholeBlocks: 0 } })
  const rival = block(genesis, { final: true, blob: blob([]).id })
  const plain = block(genesis)
  const ours = block(plain, { final: true, transactions: [brief] })
  net.gossip(rival, plain, ours)
  net.confirm()
  expect(net.eventsOf('halted')[0].evidence).toEqual([ours.bytes, rival.bytes])
})

test('shelving changes no event and no record, whatever the forks', () => {
  const pool = Array.from({ length: 40 }, (_, index) => transaction(index, 25 * index))
  const step = fc.record({
    back: fc.oneof({ weight: 3, arbitrary: fc.constant(0) }, fc.nat(12)),
    weight: fc.oneof({ weight: 3, arbitrary: fc.constant(1) }, fc.integer({ min: 1, max: 12 })),
    laterMs: fc.nat(30),
    picks: fc.uniqueArray(fc.nat(3), { maxLength: 1 }),
    inBlob: fc.boolean(),
  })
  const play = (steps, wholeBlocks) => {
    const net = rig({ nowMs: 2000, limits: { wholeBlocks, rollbackBlocks: 10, snapshotBlocks: 3 } })
    for (const { back, weight, laterMs, picks, inBlob } of steps) {
      const { head } = net.node.chain
      const { header } = net.node.chain.ancestor(head.header.id, head.header.height - BigInt(back)) ?? head
      const timeMs = header.timeMs + laterMs
      const transactions = picks.map((pick) => pool[Math.min(39, Math.ceil(timeMs / 25) + pick)])
      const body = blob(transactions)
      const fields = { weight, timeMs, ...(inBlob ? { blob: body.id } : { transactions }) }
      net.gossip(block({ ...header, height: Number(header.height) }, fields), body)
      net.confirm()
    }
    return [net.events, net.disk, net.node.query('log_digest')]
  }
  const property = fc.property(fc.array(step, { minLength: 30, maxLength: 60 }), (steps) => {
    expect(play(steps, 1)).toEqual(play(steps, 1000))
  })
  fc.assert(property, { seed: 1, numRuns: 60 })
})
