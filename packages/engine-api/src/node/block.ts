import type { Place } from '../chain/ledger.js'
import type { Types } from '../chain/model.js'
import type { Transaction } from '../chain/transaction.js'
import type { Branch } from '../chain/tree.js'
import type { Item } from './codec.js'
import type { Peer } from './host.js'

/** The outcome of a payload that the application accepted. */
export interface Executed {
  readonly state: unknown
  readonly transactions: readonly Transaction[]
}

/** What a node keeps beside an entry. A shelved block has no `bytes`, `blob` or transactions here. */
export interface BlockData<T extends Types> {
  bytes: Uint8Array
  readonly place: Place
  /** Who sent the block, and so is likely to have its blobs. */
  readonly from?: Peer
  /** Whether decoding `bytes` would give the entry's block and payload back. */
  readonly shelvable?: boolean
  blob?: Item<T, 'blob'>
  /** Proofs by boost key. */
  boosts?: Map<string, Uint8Array>
  /** Set once this payload and all before it are accepted. Only then can the block be head. */
  executed?: Executed
  /** Set once this payload or one before it is refused. */
  refused?: true
}

/** A block in a node's tree. */
export type Block<T extends Types> = Branch<T, BlockData<T>>
