import { randomBytes } from 'node:crypto'
import { maxMessageBytes } from '@quorate/engine-api'
import { expect, onTestFinished, test } from 'vitest'
import { peerKeyFrom } from '../../src/network/peer-key.js'
import { Allowance } from '../../src/node/transport/allowance.js'
import { Transport } from '../../src/node/transport/transport.js'
import { until } from './cluster.js'

const identity = { engine: 'test', genesis: '0x01', settings: '0x02', application: '0x03' }
const verdicts = ['accept', 'ignore', 'reject']

/** A transport that dials `others`, and judges a gossiped message by its first byte. */
async function start(...others) {
  const privateKey = await peerKeyFrom(randomBytes(32).toString('hex'))
  const seen = { gossiping: new Set(), received: [], refused: [] }
  const listen = { host: '127.0.0.1', port: 0 }
  const rates = { messagesPerSecond: 4000, bytesPerSecond: 2 ** 26 }
  const transport = new Transport(
    { privateKey, identity, listen, rates, peers: others },
    {
      connect() {},
      disconnect() {},
      unreachable() {},
      gossiping: (peer) => seen.gossiping.add(peer),
      refuse: (_peer, code) => seen.refused.push(code),
      receive(_peer, bytes, relay) {
        seen.received.push({ first: bytes[0], length: bytes.length, gossip: relay !== undefined })
        relay?.(verdicts[bytes[0]])
      },
    },
  )
  onTestFinished(() => transport.stop())
  const node = {
    ...seen,
    ...listen,
    transport,
    id: privateKey.publicKey.toString(),
    port: await transport.start(),
  }
  await until('gossip flows', () =>
    others.every((other) => other.gossiping.has(node.id) && node.gossiping.has(other.id)),
  )
  return node
}

test('a message is relayed only once it is accepted', async () => {
  const middle = await start()
  const [sender, far] = await Promise.all([start(middle), start(middle)])
  for (const first of [2, 1, 0]) sender.transport.broadcast(Uint8Array.of(first))
  await until('the last message is relayed', () => far.received.length > 0)
  expect(middle.received.map(({ first }) => first)).toEqual([2, 1, 0])
  expect(far.received).toEqual([{ first: 0, length: 1, gossip: true }])
})

test('a broadcast arrives by gossip or, up to the longest message, directly', async () => {
  const receiver = await start()
  const sender = await start(receiver)
  for (const [length, gossip] of [
    [3 * 2 ** 20, true],
    [maxMessageBytes, false],
  ]) {
    sender.transport.broadcast(new Uint8Array(length))
    expect(await until('it arrives', () => receiver.received.pop())).toEqual({ first: 0, length, gossip })
  }
})

test('a peer is dropped once more waits for it than the limit', async () => {
  const receiver = await start()
  const sender = await start(receiver)
  const message = new Uint8Array(maxMessageBytes)
  for (let sent = 0; sent < 4; sent++) sender.transport.send(receiver.id, message)
  expect(sender.refused).toEqual([])
  for (let sent = 0; sent < 4; sent++) sender.transport.send(receiver.id, message)
  expect(sender.refused).toEqual(['peer-backlog'])
})

test('an allowance gives a burst of eight seconds, then its rate, and saves up no more', () => {
  const allowance = new Allowance(10, 0)
  expect([allowance.spend(80, 0), allowance.spend(10, 1000), allowance.spend(1, 1000)]).toEqual([
    true,
    true,
    false,
  ])
  expect([allowance.spend(80, 1e6), allowance.spend(1, 1e6)]).toEqual([true, false])
})
