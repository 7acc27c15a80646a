import { randomBytes } from 'node:crypto'
import { maxMessageBytes } from '@quorate/engine-api'
import { expect, onTestFinished, test, vi } from 'vitest'
import { peerKeyFrom } from '../../src/network/peer-key.js'
import { Allowance } from '../../src/node/allowance.js'
import { createStack } from '../../src/node/transport/stack.js'
import { Transport } from '../../src/node/transport/transport.js'
import { until } from './cluster.js'

const identity = { engine: 'test', genesis: '0x01', settings: '0x02', application: '0x03' }
const verdicts = ['accept', 'ignore', 'reject']

vi.mock('../../src/node/transport/stack.js', { spy: true })

/** A transport that is dialling `others`, and judges a gossiped message by its first byte. */
async function launch(...others) {
  const privateKey = await peerKeyFrom(randomBytes(32).toString('hex'))
  const seen = { gossiping: new Set(), received: [], refused: [], dials: [] }
  const listen = { host: '127.0.0.1', port: 0 }
  const rates = { messagesPerSecond: 4000, bytesPerSecond: 2 ** 26 }
  const transport = new Transport(
    { privateKey, identity, listen, rates, peers: others },
    {
      connect: () => seen.dials.push('connected'),
      disconnect() {},
      unreachable: () => seen.dials.push('failed'),
      gossiping: (peer) => seen.gossiping.add(peer),
      refuse: (_peer, code) => seen.refused.push(code),
      receive(_peer, bytes, relay) {
        seen.received.push({ first: bytes[0], length: bytes.length, gossip: relay !== undefined })
        relay?.(verdicts[bytes[0]])
      },
    },
  )
  onTestFinished(() => transport.stop())
  return {
    ...seen,
    ...listen,
    transport,
    id: privateKey.publicKey.toString(),
    port: await transport.start(),
  }
}

async function start(...others) {
  const node = await launch(...others)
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

test('a peer that is dropped during its handshake does not get in under its ban', async () => {
  const other = await start()
  const dialler = await launch(other)
  dialler.transport.drop(other.id, 'bad-signature', 'a message that it left behind')
  expect(await until('the dial ends', () => dialler.dials[0])).toBe('failed')
})

test('nothing is kept of a stranger that has left', async () => {
  const node = await start()
  const { peerStore, services } = createStack.mock.settledResults.at(-1).value
  const stranger = await start(node)
  const isStored = async () => (await peerStore.all()).some(({ id }) => id.toString() === stranger.id)
  expect(await isStored()).toBe(true)
  await stranger.transport.stop()
  await until('it is forgotten', async () => !(await isStored()), 20_000)
  expect(services.gossip.getPeers()).toEqual([])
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
