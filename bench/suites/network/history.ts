import { randomBytes, randomInt } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { admission } from '@quorate/admission'
import { type Host, Node, type Types } from '@quorate/engine-api'
import { simulate } from '@quorate/engine-api/simulator'
import { createFiles } from '../../../apps/harness/src/cli/files.js'
import { loadNetwork } from '../../../apps/harness/src/network/load.js'
import { peerKeyFrom } from '../../../apps/harness/src/network/peer-key.js'
import { secretFile } from '../../../apps/harness/src/network/secrets.js'
import { openStore } from '../../../apps/harness/src/node/store.js'
import { encodeFrame } from '../../../packages/engine-api/src/node/messages.js'
import { freePort } from './processes.js'

/** Creates the folder of a network with one peer, which has no signing key. */
export async function writeNetwork(
  folder: string,
  fields: { readonly engine: string; readonly settings: unknown; readonly limits?: object },
): Promise<void> {
  const peerKey = secretFile(join(folder, 'peer-0.key'))
  const id = (await peerKeyFrom(peerKey.content)).publicKey.toString()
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
  const records = new Map<string, Uint8Array | null>()
  const confirmations: (() => void)[] = []
  const ignore = (): void => undefined
  const host: Host<Types> = {
    now: Date.now,
    read: (key) => records.get(key) ?? undefined,
    write({ chain }, confirm) {
      for (const [key, value] of chain) records.set(key, value)
      confirmations.push(confirm)
    },
    wakeAt: ignore,
    broadcast: ignore,
    send: ignore,
    holdJournal: ignore,
    emit: ignore,
  }
  const node = new Node({ engine, host, seed: randomBytes(32) })
  node.start()
  for (const bytes of blocks) node.receive('history', encodeFrame({ kind: 'engine', bytes }))
  for (const confirm of confirmations) confirm()
  const store = await openStore(join(folder, 'chain-0'), identity, { create: true })
  await store.write(records)
  await store.close()
}
