// One of the four processes of the bare gossipsub floor: the node's own stack, with nothing on top.
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { multiaddr } from '@multiformats/multiaddr'
import { peerKeyFrom } from '../../../apps/harness/src/network/peer-key.js'
import { createStack } from '../../../apps/harness/src/node/transport/stack.js'
import { until } from './processes.js'

/** Each of the four publishes this many messages, and answers once it has those of the other three. */
export interface Burst {
  readonly messages: number
  readonly bytes: number
}

const topic = 'floor'
const privateKey = await peerKeyFrom(randomBytes(32).toString('hex'))
const stack = await createStack({ privateKey, topic, listen: { host: '127.0.0.1', port: 0 } })
const { gossip } = stack.services
let received = 0
let expected = 0
process.on('disconnect', () => process.exit())
await stack.start()
gossip.subscribe(topic)
gossip.addEventListener('message', () => {
  received++
})
process.send?.(String(stack.getMultiaddrs()[0]))
const [addresses] = await once(process, 'message')
for (const address of addresses) await stack.dial(multiaddr(address))
await until(() => gossip.getSubscribers(topic).length === 3)
process.on('message', async ({ messages, bytes }: Burst) => {
  expected += 3 * messages
  const data = randomBytes(messages * bytes)
  for (let sent = 0; sent < messages; sent++) {
    await gossip.publish(topic, data.subarray(sent * bytes, (sent + 1) * bytes))
    if (sent % 50 === 0) await nextTurn()
  }
  await until(() => received >= expected, 5)
  process.send?.('done')
})
process.send?.('ready')
