import { randomBytes } from 'node:crypto'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { encodeTransaction, maxMessageBytes, packList } from '@quorate/engine-api'
import { onTestFinished } from 'vitest'
import { parseAddress } from '../../src/network/address.js'
import { peerKeyFrom } from '../../src/network/peer-key.js'
import { directProtocol } from '../../src/node/transport/link.js'
import { createStack, toMultiaddr } from '../../src/node/transport/stack.js'
import { topicOf } from '../../src/node/transport/transport.js'
import { until } from './cluster.js'

/** A peer with a fresh id that dials one of the test's own nodes and greets it as `identity`. */
export async function dialAs(identity, node) {
  const topic = topicOf(identity)
  const privateKey = await peerKeyFrom(randomBytes(32).toString('hex'))
  const stack = await createStack({ privateKey, topic, listen: { host: '127.0.0.1', port: 0 } })
  onTestFinished(() => stack.stop())
  await stack.start()
  const { gossip } = stack.services
  gossip.subscribe(topic)
  const address = toMultiaddr(parseAddress(node.listen, {}))
  const greet = async () => {
    const connection = await stack.dial(address)
    const stream = await connection.newStream(directProtocol)
    stream.addEventListener('message', () => {})
    stream.send(packList([Buffer.from(JSON.stringify(identity))]))
    return { connection, stream }
  }
  const publish = async (bytes) => {
    await until('the node subscribes', () => gossip.getSubscribers(topic).length > 0)
    await gossip.publish(topic, bytes)
  }
  return { id: stack.peerId.toString(), greet, publish }
}

/** Well formed and of no use: a message of one expired transaction. */
const idleMessage = Buffer.concat([Uint8Array.of(1), packList([encodeTransaction(Uint8Array.of(0), 0)])])

const isGossipOutput = ({ protocol, direction }) =>
  protocol.startsWith('/meshsub') && direction === 'outbound'

/** Ways to misbehave, each with the code for which a node drops it. `undefined` is the engine's own. */
export const misdeeds = [
  {
    name: 'garbage',
    code: 'malformed-message',
    act: ({ stream }) => stream.send(packList([Buffer.alloc(99, 0xff)])),
  },
  {
    name: 'garbage for the engine, by gossip',
    code: undefined,
    act: ({ publish }) => publish(Buffer.concat([Uint8Array.of(0), Buffer.alloc(99, 0xff)])),
  },
  {
    name: 'an oversized frame',
    code: 'peer-bad-frame',
    act: ({ stream }) => stream.send(packList([new Uint8Array(maxMessageBytes + 1)]).subarray(0, 1000)),
  },
  {
    name: 'an oversized frame, by gossip',
    code: 'peer-gossip-ended',
    // The varint of 4 MiB and one byte.
    act: ({ connection }) =>
      connection.streams.find(isGossipOutput).send(Uint8Array.of(0x81, 0x80, 0x80, 0x02)),
  },
  {
    name: 'a flood',
    code: 'peer-flood',
    async act({ stream }) {
      const burst = packList(Array(2000).fill(idleMessage))
      for (let bursts = 0; bursts < 200 && stream.writeStatus === 'writable'; bursts++) {
        stream.send(burst)
        await nextTurn()
      }
    },
  },
]
