import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync } from 'node:fs'
import { basename, isAbsolute, join, relative, resolve, sep } from 'node:path'
import type { ConsensusEngine } from '@quorate/engine-api'
import { type Id, present, QuorateError } from '@quorate/engine-api/basics'
import { emptyJournal } from '@quorate/engine-api/journal'
import { parseSettings } from '@quorate/engine-api/settings'
import { formatJson } from '../cli/document.js'
import { createFiles, fileError, type OutputFile } from '../cli/files.js'
import { loadEngine } from '../engines.js'
import { keyFile, readKeys } from './keys.js'
import { networkFilesIn, nodePaths } from './layout.js'
import type { Network } from './load.js'
import { peerIdOf } from './peer-id.js'
import { type NetworkFile, networkSchema, type PeerListing } from './schema.js'
import { readSecret, secretFile } from './secrets.js'

/** The shape of a new network. */
export interface NetworkPlan {
  readonly engine: string
  readonly application?: string
  /** One per node. A node with none is a candidate, left out of genesis. */
  readonly stakes: readonly bigint[]
  /** One per node. The default is loopback. */
  readonly hosts?: readonly string[]
  /** Node I takes `port + 2I` for peers and the next for RPC. */
  readonly port: number
  readonly blockMs: number
  readonly settings?: Readonly<Record<string, unknown>>
  readonly yaml?: boolean
}

/** A network that was just written. */
export interface CreatedNetwork {
  readonly path: string
  readonly file: NetworkFile
  readonly signers: readonly Id[]
  readonly remarks: readonly string[]
}

/** A module that was named from the working folder, as the network file must name it. */
function seenFrom(directory: string, module: string): string {
  if (isAbsolute(module) || !module.startsWith('.')) return module
  return `./${relative(directory, module).replaceAll(sep, '/')}`.replace(/^\.\/\.\.\//, '../')
}

function journalFile(path: string, engine: ConsensusEngine, signer: Id): OutputFile {
  const identity = { network: engine.genesis.header.id, signer }
  return { path, content: emptyJournal(identity), secret: true }
}

/** Writes a network file and each node's fresh keys into a folder: all of them or none, replacing nothing. */
export async function createNetwork(directory: string, plan: NetworkPlan): Promise<CreatedNetwork> {
  const [existing] = networkFilesIn(directory)
  if (existing) throw new QuorateError('network-exists', `${existing} exists, and is never replaced`)
  const factory = await loadEngine(plan.engine)
  if (plan.application) await (await import('./load.js')).loadApplication(plan.application, '.')
  const { stakes, blockMs, settings } = plan
  const devnet = await factory.devnet({
    seed: randomBytes(32),
    stakes,
    startMs: Date.now(),
    blockMs,
    settings,
  })
  const engine = await factory.create(devnet.config)
  const signers = devnet.keys.map((keys) => engine.identify(keys))
  const files: OutputFile[] = []
  const peers: PeerListing[] = []
  for (const [index, keys] of devnet.keys.entries()) {
    const paths = nodePaths(directory, factory, index)
    const peerKey = secretFile(paths.peerKey)
    files.push(keyFile(factory, paths.key, keys), journalFile(paths.journal, engine, present(signers[index])))
    files.push(peerKey, secretFile(paths.token))
    const port = plan.port + 2 * index
    const id = peerIdOf(peerKey.content)
    peers.push({ id, host: plan.hosts?.[index] ?? '127.0.0.1', port, rpcPort: port + 1 })
  }
  for (const [name, content] of Object.entries(devnet.files ?? {})) {
    files.push({ path: join(directory, basename(name)), content })
  }
  const file = parseSettings(networkSchema, {
    version: 1,
    name: basename(resolve(directory)),
    engine: seenFrom(directory, plan.engine),
    ...(plan.application && { application: seenFrom(directory, plan.application) }),
    genesis: engine.genesis.header.id,
    settings: devnet.config,
    peers,
  })
  const path = join(directory, plan.yaml ? 'network.yaml' : 'network.json')
  try {
    mkdirSync(directory, { recursive: true })
  } catch (error) {
    throw fileError('create', directory, error)
  }
  const content = plan.yaml ? (await import('yaml')).stringify(file) : formatJson(file)
  createFiles([...files, { path, content }])
  return { path, file, signers, remarks: devnet.remarks ?? [] }
}

/** A validator that was just prepared. */
export interface JoinedNode {
  readonly signer: Id
  readonly peerId: string
  readonly files: readonly string[]
}

/**
 * Prepares node `index` to sign on an existing network: an empty journal, and whichever of its key, peer key
 * and token are missing. `keyPath` names a key that is kept elsewhere.
 */
export async function joinNetwork(network: Network, index: number, keyPath?: string): Promise<JoinedNode> {
  const { factory, engine } = network
  const paths = nodePaths(network.directory, factory, index)
  const files = [paths.peerKey, paths.token]
    .filter((path) => !existsSync(path))
    .map((path): OutputFile => secretFile(path))
  let keys: unknown
  if (keyPath || existsSync(paths.key)) {
    keys = await readKeys(factory, keyPath ?? paths.key)
  } else {
    keys = present((await factory.devnet({ seed: randomBytes(32), stakes: [1n], startMs: 0 })).keys[0])
    files.push(keyFile(factory, paths.key, keys))
  }
  const signer = engine.identify(keys)
  files.push(journalFile(paths.journal, engine, signer))
  createFiles(files)
  const peerId = peerIdOf(readSecret(paths.peerKey))
  return { signer, peerId, files: files.map(({ path }) => path) }
}
