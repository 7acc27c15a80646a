import { type ChildProcess, fork } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { present } from '@quorate/engine-api'
import { createNetwork } from '../../../apps/harness/src/network/create.js'
import { callNode } from '../../../apps/harness/src/node/rpc/client.js'
import { costRatio, interleave, type Row, speedUp } from '../../measure.js'
import type { Burst } from './gossip-peer.js'
import { type BenchNode, freePort, nextMessage, startNode, statusOf, stop, until } from './processes.js'

const transactionBytes = 200
const expiryBytes = 8
const perCall = 250
const perNode = 5000

async function startValidators(folder: string): Promise<BenchNode[]> {
  const { path, file } = await createNetwork(folder, {
    engine: 'admission',
    stakes: [1n, 1n, 1n, 1n],
    port: 1,
    blockMs: 100,
  })
  const peers = await Promise.all(file.peers.map(async (peer) => ({ ...peer, port: await freePort() })))
  writeFileSync(path, JSON.stringify({ ...file, peers }))
  const nodes = await Promise.all(peers.map((_peer, index) => startNode(folder, index, '--rpc', '0')))
  for (const node of nodes) await until(async () => (await statusOf(node)).peers.length === 3)
  return nodes
}

async function startGossipers(): Promise<ChildProcess[]> {
  const children = Array.from({ length: 4 }, () => fork(new URL('gossip-peer.ts', import.meta.url)))
  const addresses = await Promise.all(children.map((child) => nextMessage<string>(child)))
  for (const [index, child] of children.entries()) child.send(addresses.slice(0, index))
  await Promise.all(children.map(nextMessage))
  return children
}

function gossiping(children: readonly ChildProcess[], burst: Burst): () => Promise<unknown> {
  return () => Promise.all(children.map((child) => child.send(burst) && nextMessage(child)))
}

/** Submits through every node's RPC, and ends when each node has every transaction in a final block. */
function finalizing(nodes: readonly BenchNode[], count: number): () => Promise<unknown> {
  const fresh = (): string => randomBytes(transactionBytes - expiryBytes).toString('hex')
  const calls = nodes.map(() =>
    Array.from({ length: count / perCall }, () => Array.from({ length: perCall }, fresh)),
  )
  return async () => {
    const lastIds = await Promise.all(
      nodes.map(async ({ rpc }, index) => {
        let ids: { id?: string }[] = []
        for (const bodies of present(calls[index])) {
          ids = await callNode(rpc, 'quorate_submitMany', { bodies })
          if (ids.some(({ id }) => !id)) throw new Error('a transaction was refused')
        }
        return ids.at(-1)?.id
      }),
    )
    const waits = nodes.flatMap(({ rpc }) =>
      lastIds.map((id) => callNode(rpc, 'quorate_transaction', { id, wait: 'final' })),
    )
    await Promise.all(waits)
    for (const node of nodes) await until(async () => (await statusOf(node)).queues.mempool === 0)
  }
}

/** Admission between four processes, against gossipsub alone. */
export async function* throughputRows(folder: string): AsyncGenerator<Row> {
  const nodes = await startValidators(folder)
  const gossipers = await startGossipers()
  const singles = perNode / 5
  const times = await interleave(
    {
      ours: () => finalizing(nodes, perNode),
      tenth: () => finalizing(nodes, perNode / 10),
      single: () => gossiping(gossipers, { messages: singles, bytes: transactionBytes }),
      batched: () => gossiping(gossipers, { messages: perNode / perCall, bytes: perCall * transactionBytes }),
    },
    2,
  )
  await Promise.all([...nodes, ...gossipers.map((child) => ({ child }))].map(stop))
  const each = (ms: number, count: number): number => (ms * 1000) / (4 * count)
  const ours = {
    name: 'admission finalizes a 200-byte transaction on 4 processes',
    ours: each(times.ours, perNode),
    unit: 'µs',
  }
  yield speedUp(
    { ...ours, baseline: each(times.single, singles), against: 'bare gossipsub, a message for each' },
    0.5,
  )
  yield speedUp({
    ...ours,
    name: `${ours.name}, against batches`,
    baseline: each(times.batched, perNode),
    against: `bare gossipsub, ${perCall} to a message`,
  })
  yield costRatio(
    {
      name: 'width: RPC submits and finalizes 20,000',
      ours: times.ours,
      baseline: times.tenth,
      against: '2,000',
    },
    11,
  )
}
