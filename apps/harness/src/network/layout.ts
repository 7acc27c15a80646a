import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { EngineFactory } from '@quorate/engine-api'
import { QuorateError } from '@quorate/engine-api/basics'

const networkFileNames = ['network.json', 'network.yaml', 'network.yml']

/** The files of one node, which lie beside the network file. */
export interface NodePaths {
  readonly key: string
  readonly journal: string
  readonly peerKey: string
  readonly token: string
  readonly chain: string
  readonly log: string
}

/** Where node `index` keeps its files. */
export function nodePaths(directory: string, factory: EngineFactory, index: number): NodePaths {
  return {
    key: join(directory, `validator-${index}.${factory.keyFile?.extension ?? 'json'}`),
    journal: join(directory, `signing-${index}.bin`),
    peerKey: join(directory, `peer-${index}.key`),
    token: join(directory, `rpc-${index}.token`),
    chain: join(directory, `chain-${index}`),
    log: join(directory, `node-${index}.log`),
  }
}

/** The network files in a folder. */
export function networkFilesIn(directory: string): string[] {
  return networkFileNames.map((name) => join(directory, name)).filter((file) => existsSync(file))
}

/** A network is named by its file, or by the folder that holds it. */
export function findNetworkFile(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path
  const [file, other] = networkFilesIn(path)
  if (!file) {
    throw new QuorateError(
      'no-network',
      `${path} holds no network.json or network.yaml; quorate init writes one`,
    )
  }
  if (other) throw new QuorateError('two-networks', `both ${file} and ${other} exist; name the one to use`)
  return file
}
