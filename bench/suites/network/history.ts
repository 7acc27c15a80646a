import { randomBytes, randomInt } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { admission } from '@quorate/admission'
import { simulate } from '@quorate/engine-api/simulator'
import { createFiles } from '../../../apps/harness/src/cli/files.js'
import { loadNetwork } from '../../../apps/harness/src/network/load.js'
import { peerIdOf } from '../../../apps/harness/src/network/peer-id.js'
import { secretFile } from '../../../apps/harness/src/network/secrets.js'
import { openStore } from '../../../apps/harness/src/node/store.js'
import { encodeFrame } from '../../../packages/engine-api/src/node/messages.js'
import { startMachine } from '../../machine.js'
import { freePort } from './processes.js'

/** Creates the folder of a network with one peer, which has no signing key. */
export async function writeNetwork(
  folder: string,
  fields: { readonly engine: string; readonly settings: unknown; readonly limits?: object },
): Promise<void> {
  const peerKey = secretFile(join(folder, 'peer-0.key'))
  const id = peerIdOf(peerKey.content)
  const peers = [{ id, host: '127.0.0.1', port: await freePort(), rpcPort: await freePort() }]
  mkdirSync(folder)
  createFiles([peerKey])
  writeFileSync(join(folder, 'network.json'), JSON.stringify({ version: 1, name: 'bench', ...fields, peers }))
}

/** Simulates an admission chain with about two transactions a block, and writes its network. */
export async function makeHistory(folder: string, validators: number, blocks: number): Promise<Uint8Array[]> {
  const blockMs = 1000
  const stakes = Array(validators).fill(1n)
  const startMs = Date.now() - 2 * blocks * blockMs
  const network = await admission.devnet({ seed: randomBytes(32), stakes, startMs, blockMs })
  const net = await simulate(admission, { network, nodes: validators, seed: randomInt(2 ** 31) })
  net.apply({ do: 'load', perSecond: 2, lifetime: '2m' })
  while (net.agreedHeight() < blocks) net.run('100s')
  await writeNetwork(folder, { engine: 'admission', settings: net.config })
  return net.exportChain(0).slice(0, blocks)
}

/** Fills node 0's store with these blocks, as if it had received them. */
export async function storeHistory(folder: string, blocks: readonly Uint8Array[]): Promise<void> {
  const { engine, identity } = await loadNetwork(folder)
  const { disk, take } = startMachine({ engine }, Date.now)
  take(blocks.map((bytes) => encodeFrame({ kind: 'engine', bytes })))
  const store = await openStore(join(folder, 'chain-0'), identity, { create: true })
  await store.write(disk)
  await store.close()
}
