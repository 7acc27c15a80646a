import { randomUUID } from 'node:crypto'
import { existsSync, linkSync, rmSync, statSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { exportChain, QuorateError } from '@quorate/engine-api'
import { fileError } from '../cli/files.js'
import { encodeChainFile, readChainFile } from '../network/chain-file.js'
import { nodePaths } from '../network/layout.js'
import type { Network } from '../network/load.js'
import { openStore, type Store } from './store.js'

/** Which node's chain to take: one at an RPC address, or else the one of that index on this machine. */
export interface ChainSource {
  readonly index: number
  readonly rpc?: string
}

/** What was written. */
export interface Exported {
  readonly messages: number
  readonly bytes: number
}

async function* download(address: string): AsyncGenerator<Uint8Array> {
  yield* (await import('./rpc/client.js')).downloadChain(address)
}

async function* chainChunks(network: Network, { index, rpc }: ChainSource): AsyncGenerator<Uint8Array> {
  if (rpc !== undefined) return yield* download(rpc)
  let store: Store
  try {
    store = await openStore(nodePaths(network.directory, network.factory, index).chain, network.identity)
  } catch (error) {
    if ((error as QuorateError).code !== 'store-locked') throw error
    const port = network.file.peers[index]?.rpcPort
    if (port === undefined)
      throw new QuorateError('store-locked', `node ${index} is running; give its address with --rpc`)
    const { formatAddress, loopback } = await import('../network/address.js')
    return yield* download(formatAddress({ host: loopback, port }))
  }
  try {
    yield* encodeChainFile(network.identity.genesis, exportChain(store.read))
  } finally {
    await store.close()
  }
}

/** Writes a node's chain to a new file, whether the node is running or stopped. A failure leaves no file. */
export async function exportToFile(network: Network, source: ChainSource, path: string): Promise<Exported> {
  if (existsSync(path)) throw new QuorateError('file-error', `cannot write ${path}: file already exists`)
  const draft = `${path}.${randomUUID()}.tmp`
  try {
    await writeFile(draft, chainChunks(network, source), { flag: 'wx', flush: true })
    // Reading it back refuses a download that broke off, or that came from another network.
    let messages = 0
    for (const _message of readChainFile(draft, network.identity.genesis, source.rpc ?? path)) messages++
    linkSync(draft, path)
    return { messages, bytes: statSync(path).size }
  } catch (error) {
    throw fileError('write', path, error)
  } finally {
    rmSync(draft, { force: true })
  }
}
