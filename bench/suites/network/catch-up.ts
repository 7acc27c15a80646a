import { join } from 'node:path'
import { assert, verifyChain } from '@quorate/engine-api'
import { readChainFile } from '../../../apps/harness/src/network/chain-file.js'
import { loadNetwork } from '../../../apps/harness/src/network/load.js'
import { exportToFile } from '../../../apps/harness/src/node/export.js'
import { createLog } from '../../../apps/harness/src/node/log.js'
import { RunningNode } from '../../../apps/harness/src/node/run.js'
import { loadSetup } from '../../../apps/harness/src/node/setup.js'
import { costRatio, interleave, type Row, speedUp } from '../../measure.js'
import { makeHistory, storeHistory } from './history.js'
import { nextMessage, startNode, statusOf, stop, until } from './processes.js'

async function verifying(folder: string, chain: string): Promise<() => Promise<void>> {
  const { engine, application, identity } = await loadNetwork(folder)
  return async () => {
    const { valid } = await verifyChain(engine, readChainFile(chain, identity.genesis), { application })
    assert(valid, 'the generated chain is valid')
  }
}

/** A follower in this process, from its start until `height` is final and on its disk. */
async function following(folder: string, index: number, height: number): Promise<() => Promise<void>> {
  const network = await loadNetwork(folder)
  const node = new RunningNode(network, await loadSetup(network, { index, follow: true }), createLog('warn'))
  return async () => {
    const started = await node.start()
    await until(async () => (await statusOf(started)).final.height === height)
    await node.stop()
  }
}

/** A new node fetches the chain of four validators from another process. */
export async function* catchUpRows(folder: string): AsyncGenerator<Row> {
  const blocks = 2000
  await storeHistory(folder, await makeHistory(folder, 4, blocks))
  const chain = join(folder, 'chain.bin')
  await exportToFile(await loadNetwork(folder), { index: 0 }, chain)
  const server = await startNode(folder, 0, '--follow')
  let followers = 0
  const { ours, baseline } = await interleave(
    { ours: () => following(folder, ++followers, blocks), baseline: () => verifying(folder, chain) },
    3,
  )
  await stop(server)
  yield speedUp(
    { name: 'a new node catches up 2,000 admission blocks', ours, baseline, against: 'offline verify' },
    0.5,
  )
}

/** What a node costs at 2,000 blocks and at 20,000, which one follower lives through. */
export async function* growthRows(folder: string): AsyncGenerator<Row> {
  const history = await makeHistory(folder, 1, 20_000)
  const network = await loadNetwork(folder)
  const follower = await startNode(folder, 1, '--follow')
  const measure = async (
    height: number,
  ): Promise<Record<'memory' | 'restart' | 'export' | 'verify', number>> => {
    await storeHistory(folder, history.slice(0, height))
    const server = await startNode(folder, 0, '--follow')
    await until(async () => (await statusOf(follower)).final.height === height, 200)
    await stop(server)
    follower.child.send('memory')
    const memory = (await nextMessage<number>(follower.child)) / 2 ** 20
    let exports = 0
    const chain = (): string => join(folder, `chain-${height}-${exports}.bin`)
    const times = await interleave(
      {
        restart: () => following(folder, 0, height),
        export: () => {
          exports++
          return () => exportToFile(network, { index: 0 }, chain())
        },
        verify: () => verifying(folder, chain()),
      },
      1,
    )
    return { memory, ...times }
  }
  const small = await measure(2000)
  const large = await measure(20_000)
  await stop(follower)
  const against = '2,000 blocks'
  yield costRatio(
    {
      name: "a node's live memory at 20,000 blocks",
      ours: large.memory,
      baseline: small.memory,
      unit: 'MiB',
      against,
    },
    1.2,
  )
  for (const step of ['restart', 'export', 'verify'] as const) {
    yield costRatio(
      { name: `width: ${step} at 20,000 blocks`, ours: large[step], baseline: small[step], against },
      11,
    )
  }
}
