// Every kind of RPC call, on a small network and on one ten times the size.
import { join } from 'node:path'
import type { Crypto } from '@quorate/engine-api'
import { loadNetwork } from '../../../apps/harness/src/network/load.js'
import { createLog } from '../../../apps/harness/src/node/log.js'
import { RunningNode } from '../../../apps/harness/src/node/run.js'
import { loadSetup } from '../../../apps/harness/src/node/setup.js'
import { scratch } from '../../command.js'
import type { Row, Suite } from '../../measure.js'
import { type Calls, callRow } from './calls.js'
import { scenes } from './scenes.js'

async function* nodeRows(folder: string, crypto: Crypto, calls: Calls): AsyncIterable<Row> {
  const network = await loadNetwork(folder, { crypto })
  const node = new RunningNode(
    network,
    await loadSetup(network, { index: 0, follow: true }),
    createLog('warn'),
  )
  try {
    const { rpc } = await node.start()
    for (const [name, next] of Object.entries(calls)) yield await callRow(name, rpc, next)
  } finally {
    await node.stop()
  }
}

export const rows: Suite = async function* () {
  const root = scratch()
  for (const [index, scene] of scenes.entries()) {
    for (const scale of [1, 10]) {
      const folder = join(root, `${index}-${scale}`)
      for (const [crypto, calls] of Object.entries(await scene(folder, scale)))
        yield* nodeRows(folder, crypto as Crypto, calls)
    }
  }
}
