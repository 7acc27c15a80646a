import { maxTransactionBytes, maxTransactionLifetimeMs, orderedLog } from '@quorate/engine-api'
import { expect, test } from 'vitest'
import { blob, block, branch, genesis, rig, transaction } from './scripted.js'

const [a, b, c] = ['a', 'b', 'c'].map((text) => transaction(text))
const submit = (net, bytes) => net.node.submit(Uint8Array.from(bytes))

function build(net, maxBytes, after) {
  net.act({ kind: 'build', parent: net.head(), after, timeMs: net.nowMs, author: '0x', maxBytes })
  return net
    .inputsOf('built')
    .at(-1)
    .payloads.map(({ transactions }) => transactions.map((bytes) => [...bytes]))
}

test('a reorg returns transactions to the mempool, but for those that the new chain holds', () => {
  const net = rig()
  net.gossip(block(genesis, { transactions: [a, b] }))
  expect(build(net, [1000])).toEqual([[]])
  net.gossip(block(genesis, { weight: 2, transactions: [b] }))
  expect(build(net, [1000])).toEqual([[a]])
  expect(net.node.locate(submit(net, b).value)).toMatchObject({ block: net.head(), height: 1n })
})

test('payloads fill their limits in order of arrival, and skip what a blob already holds', () => {
  const net = rig()
  for (const bytes of [a, b, c]) submit(net, bytes)
  const cost = a.length + 4
  expect(build(net, [2 * cost - 1, 2 * cost])).toEqual([[a], [b, c]])
  const body = blob([b])
  net.act({ kind: 'send', bytes: body.bytes })
  expect(build(net, [0, 1000], body.id)).toEqual([[], [a, c]])
})

test.each([
  ['one that its chain holds', [a], ['transaction-repeated']],
  ['one twice', [b, b], ['transaction-repeated']],
  ['one that expired', [transaction('x', 999)], ['transaction-expiry']],
  ['one that expires that moment', [transaction('x', 1000)], []],
  ['one with the longest life', [transaction('x', 1000 + maxTransactionLifetimeMs)], []],
  ['one that lives longer', [transaction('x', 1001 + maxTransactionLifetimeMs)], ['transaction-expiry']],
  ['one too short to have an expiry', [[1]], ['transaction-size']],
])('a block with %s', (_name, transactions, codes) => {
  const net = rig()
  const first = block(genesis, { transactions: [a] })
  const rest = branch(block(first, { timeMs: 1000, transactions }), 1)
  net.gossip(first, block(first, { timeMs: 1000, transactions }), ...rest)
  expect(net.codes()).toEqual(codes)
  expect(net.head()).toBe(codes.length > 0 ? first.id : rest[0].id)
})

test('a blob is judged by the time of the block that announced it', () => {
  const net = rig()
  const body = blob([transaction('x', 500)])
  const first = block(genesis, { timeMs: 500 })
  const second = block(first, { timeMs: 900, blob: body.id })
  net.gossip(first, second, body)
  expect(net.head()).toBe(second.id)
})

test('a transaction is remembered across snapshots and restarts until it expires, and no longer', () => {
  const limits = { snapshotBlocks: 2 }
  const before = rig({ limits })
  const first = block(genesis, { final: true, transactions: [a] })
  const blocks = branch(first, 5, { final: true })
  before.gossip(first, ...blocks)
  before.confirm()
  const net = rig({ limits, disk: before.disk, nowMs: 700_000 })
  expect(net.node.query('log_digest')).toBe(before.node.query('log_digest'))
  net.gossip(block(blocks[4], { transactions: [a] }))
  expect(net.codes()).toEqual(['transaction-repeated'])
  net.gossip(block(blocks[4], { final: true, timeMs: 700_000 }))
  expect(net.node.status().queues.receipts).toBe(0)
})

test('the application decides what waits, what is built and what is valid', () => {
  const isB = ({ body }) => body[1] === 0x62
  const application = {
    ...orderedLog,
    admits: ({ body }) => body[1] !== 0x63,
    build: (_state, { transactions }) => ({ transactions: transactions.filter((item) => !isB(item)) }),
    validate: (_state, { transactions }) => !transactions.some(isB),
  }
  const net = rig({ application })
  expect([b, a, c].map((bytes) => submit(net, bytes).code)).toEqual([
    undefined,
    undefined,
    'transaction-refused',
  ])
  expect([1, 2].map(() => build(net, [a.length + 4]))).toEqual([[[]], [[a]]])
  for (const bytes of [a, b])
    net.act({
      kind: 'validate',
      id: '0x',
      parent: genesis.id,
      payload: { transactions: [Uint8Array.from(bytes)] },
    })
  expect(net.inputsOf('validated').map(({ valid }) => valid)).toEqual([true, false])
})

test('the mempool refuses what is too long, expired or one too many, and forgets what expires', () => {
  const net = rig({ limits: { mempoolTransactions: 2 } })
  const sized = (length) => [...a, ...new Uint8Array(length - a.length)]
  const offers = [
    sized(maxTransactionBytes + 1),
    transaction('x', 999),
    sized(maxTransactionBytes),
    transaction('x', 1000),
    b,
  ]
  expect(offers.map((bytes) => submit(net, bytes).code)).toEqual([
    'transaction-size',
    'transaction-expiry',
    undefined,
    undefined,
    'mempool-full',
  ])
  net.pass(2000)
  expect(submit(net, b).ok).toBe(true)
})

test('transactions leave in one batch, and are offered again while they wait', () => {
  const net = rig()
  for (const bytes of [a, b]) submit(net, bytes)
  net.pass(2)
  expect(net.broadcasts).toHaveLength(1)
  net.node.connect('peer')
  net.pass(6000)
  expect(net.sent.map(({ frame }) => frame)).toContainEqual(net.broadcasts[0])
})

test('one that a block took is not offered again, until a reorg returns it', () => {
  const net = rig()
  submit(net, a)
  net.gossip(block(genesis, { transactions: [a] }))
  net.node.connect('peer')
  net.pass(6000)
  const offers = () => net.sent.map(({ frame }) => frame)
  expect(offers()).not.toContainEqual(net.broadcasts[0])
  net.gossip(block(genesis, { weight: 2 }))
  net.pass(6000)
  expect(offers()).toContainEqual(net.broadcasts[0])
})
