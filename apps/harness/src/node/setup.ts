import { existsSync } from 'node:fs'
import type { PrivateKey } from '@libp2p/interface'
import { type Id, QuorateError } from '@quorate/engine-api/basics'
import { createFiles } from '../cli/files.js'
import { type Address, loopback, parseAddress } from '../network/address.js'
import { readKeys } from '../network/keys.js'
import { type NodePaths, nodePaths } from '../network/layout.js'
import type { Network } from '../network/load.js'
import { peerKeyFrom } from '../network/peer-key.js'
import { readSecret, secretFile } from '../network/secrets.js'

/** What an operator chooses for one node. */
export interface NodeChoices {
  readonly index: number
  readonly follow?: boolean
  readonly key?: string
  readonly listen?: string
  readonly rpc?: string
}

/** One node's files, secrets and addresses. */
export interface NodeSetup {
  readonly paths: NodePaths
  /** Absent on a node that only follows. */
  readonly validator?: { readonly keys: unknown; readonly signer: Id }
  readonly privateKey: PrivateKey
  readonly token: string
  readonly listen: Address
  readonly rpc: Address
}

async function loadValidator({ factory, engine }: Network, path: string): Promise<NodeSetup['validator']> {
  if (!existsSync(path)) {
    throw new QuorateError(
      'no-key',
      `${path} does not exist; name a key with --key, or run without one with --follow`,
    )
  }
  const keys = await readKeys(factory, path)
  try {
    return { keys, signer: engine.identify(keys) }
  } catch (cause) {
    throw new QuorateError(
      'bad-key-file',
      `${path} holds no ${factory.name} key: ${(cause as Error).message}`,
      { cause },
    )
  }
}

function readOrCreateSecret(path: string): string {
  if (!existsSync(path)) createFiles([secretFile(path)])
  return readSecret(path)
}

/** Reads a node's files. A node that the network file does not list gets a fresh peer key and free ports. */
export async function loadSetup(network: Network, choices: NodeChoices): Promise<NodeSetup> {
  const { index } = choices
  const listing = network.file.peers[index]
  const listen = parseAddress(choices.listen ?? '', { host: loopback, port: listing?.port ?? 0 })
  const rpc = parseAddress(choices.rpc ?? '', { host: loopback, port: listing?.rpcPort ?? 0 })
  const paths = nodePaths(network.directory, network.factory, index)
  const validator = choices.follow ? undefined : await loadValidator(network, choices.key ?? paths.key)
  const privateKey = await peerKeyFrom(
    listing ? readSecret(paths.peerKey) : readOrCreateSecret(paths.peerKey),
  )
  const peerId = privateKey.publicKey.toString()
  if (listing && listing.id !== peerId) {
    throw new QuorateError(
      'other-peer-key',
      `${paths.peerKey} is the key of ${peerId}, but peers[${index}] is ${listing.id}`,
    )
  }
  return { paths, validator, privateKey, token: readOrCreateSecret(paths.token), listen, rpc }
}
