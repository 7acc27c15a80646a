import type { Recent } from '../basics/index.js'
import type { Types } from '../chain/model.js'
import type { Input } from '../replica.js'
import type { Blockchain, BlockchainParts } from './blockchain.js'
import type { Host, Peer } from './host.js'

/** Counts by key, of which `age` forgets those that were not set since its last call. */
export type Counts = Pick<Recent<string, number>, 'get' | 'set' | 'age'>

/** Makes the tables by which a node remembers notes. */
export type MakeCounts = (name: 'seen' | 'turns') => Counts

/** What the parts of one node share. */
export interface Context<T extends Types> extends BlockchainParts<T> {
  readonly host: Host<T>
  readonly chain: Blockchain<T>
  readonly neighbours: ReadonlySet<Peer>
  readonly counts: MakeCounts
  /** Queues an input for the replica. */
  tell(input: Input<T>): void
}

/** Sends straight to each neighbour, for bytes that gossip has seen before or never carried. */
export function sendToNeighbours<T extends Types>(
  { host, neighbours }: Context<T>,
  frame: Uint8Array,
  except?: Peer,
): void {
  for (const peer of neighbours) if (peer !== except) host.send(peer, frame)
}

/** A period that is `1 / parts` of the time between blocks, within bounds. */
export function paceMs<T extends Types>(
  { engine }: Context<T>,
  parts: number,
  minMs: number,
  maxMs: number,
): number {
  return Math.min(maxMs, Math.max(minMs, Math.floor(engine.blockMs / parts)))
}
