import type { Types } from '../chain/model.js'
import type { Input } from '../replica.js'
import type { Blockchain, BlockchainParts } from './blockchain.js'
import type { Host, Peer } from './host.js'

/** What the parts of one node share. */
export interface Context<T extends Types> extends BlockchainParts<T> {
  readonly host: Host<T>
  readonly chain: Blockchain<T>
  readonly neighbours: ReadonlySet<Peer>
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
