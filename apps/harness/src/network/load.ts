import { dirname } from 'node:path'
import {
  type Application,
  type ConsensusEngine,
  type Crypto,
  digestId,
  type EngineFactory,
  orderedLog,
  QuorateError,
} from '@quorate/engine-api'
import { parseSettings, SettingsError } from '@quorate/engine-api/settings'
import { openDocument } from '../cli/document.js'
import { importPlugin, loadEngine } from '../engines.js'
import { type NetworkIdentity, settingsDigest } from './identity.js'
import { readKeys } from './keys.js'
import { findNetworkFile, nodePaths } from './layout.js'
import { type NetworkFile, networkSchema } from './schema.js'

/** A network file with its modules loaded and its settings validated. */
export interface Network {
  readonly path: string
  /** The folder of the file, where each node's own files lie. */
  readonly directory: string
  readonly file: NetworkFile
  readonly factory: EngineFactory
  readonly engine: ConsensusEngine
  readonly application: Application
  readonly identity: NetworkIdentity
}

/** The `Application` that a module exports, or with no module the ordered log. */
export async function loadApplication(module: string | undefined, directory: string): Promise<Application> {
  if (module === undefined) return orderedLog
  return importPlugin(module, directory, 'application', ['build', 'validate', 'apply', 'snapshot', 'restore'])
}

function checkPeers({ peers }: NetworkFile): void {
  const ids = peers.map(({ id }) => id)
  const repeat = ids.findIndex((id, index) => ids.indexOf(id) < index)
  if (repeat >= 0) throw new SettingsError('bad-network', ['peers', repeat, 'id'], 'is listed twice')
}

function checkGenesis({ genesis }: NetworkFile, engine: ConsensusEngine): void {
  const { id } = engine.genesis.header
  if (genesis === undefined || genesis.toLowerCase() === id) return
  throw new SettingsError(
    'other-genesis',
    ['genesis'],
    `the settings give the genesis ${id}; undo their change, or put that id here to start a new network`,
  )
}

/** Turns a failure into a fault of one field of the file. */
function blame(field: keyof NetworkFile): (error: unknown) => never {
  return (error) => {
    if (error instanceof SettingsError)
      throw new SettingsError(error.code, [field, ...error.path], error.reason)
    throw error instanceof QuorateError ? new SettingsError(error.code, [field], error.message) : error
  }
}

/** Loads a network from its file or folder. A fault is refused with its line. Modules that it names are run. */
export async function loadNetwork(
  location: string,
  { crypto }: { readonly crypto?: Crypto } = {},
): Promise<Network> {
  const path = findNetworkFile(location)
  const directory = dirname(path)
  const document = openDocument(path)
  try {
    const file = parseSettings(networkSchema, document.value, 'bad-network')
    checkPeers(file)
    const factory = await loadEngine(file.engine, directory).catch(blame('engine'))
    const engine = await factory.create(file.settings, { crypto }).catch(blame('settings'))
    checkGenesis(file, engine)
    const application = await loadApplication(file.application, directory).catch(blame('application'))
    const identity = {
      engine: factory.name,
      genesis: engine.genesis.header.id,
      settings: settingsDigest(file.settings),
      application: digestId(application.snapshot(application.genesis)),
    }
    return { path, directory, file, factory, engine, application, identity }
  } catch (error) {
    throw document.locate(error)
  }
}

/** The keys of every listed node, in order, for a simulation of the network. */
export async function loadAllKeys({ directory, factory, file }: Network): Promise<unknown[]> {
  const keys: unknown[] = []
  for (const index of file.peers.keys())
    keys.push(await readKeys(factory, nodePaths(directory, factory, index).key))
  return keys
}
