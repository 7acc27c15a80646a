import type { Id, Refusal } from '../basics/index.js'
import type { Entry, Types } from '../chain/model.js'
import type { Transaction } from '../chain/transaction.js'
import type { Tally } from '../replica.js'

/** A host's name for another node. */
export type Peer = string

/** Records to put, or with `null` to delete. */
export type Changes = ReadonlyMap<string, Uint8Array | null>

/** Each part is atomic, and `chain` must be durable no later than `journal`. */
export interface Write {
  readonly chain: Changes
  readonly journal: Changes
}

/** What to do with a message that came by gossip: pass it on, drop it, or drop it and blame the peer. */
export type Relay = (verdict: 'accept' | 'ignore' | 'reject') => void

/** A block of the head's chain with the transactions that it applies. */
export interface Applied<T extends Types> {
  readonly entry: Entry<T>
  readonly transactions: readonly Transaction[]
}

/** What a node tells its host. */
export type NodeEvent<T extends Types> =
  /** A valid block entered the tree, on any fork. */
  | { readonly kind: 'block'; readonly entry: Entry<T>; readonly bytes: Uint8Array; readonly turn?: string }
  /** A note was verified. `from` is absent for the node's own. */
  | { readonly kind: 'note'; readonly bytes: Uint8Array; readonly turn?: string; readonly from?: Peer }
  /** The head moved: `reverted` left its chain and `applied` joined it, both oldest first. */
  | {
      readonly kind: 'head'
      readonly reverted: readonly Applied<T>[]
      readonly applied: readonly Applied<T>[]
    }
  /** A block can no longer be replaced on this node, by finality or by the rollback limit, and is durable. */
  | ({ readonly kind: 'anchored' } & Applied<T>)
  | { readonly kind: 'boost'; readonly key: string; readonly block: Id; readonly weight: bigint }
  | ({ readonly kind: 'tally' } & Tally)
  | {
      readonly kind: 'report'
      readonly code: string
      readonly detail?: string
      readonly evidence?: readonly Uint8Array[]
    }
  /** A message was invalid. The host should drop `from`; if that is absent, the node's own engine made it. */
  | { readonly kind: 'refused'; readonly refusal: Refusal; readonly from?: Peer }
  /** Two conflicting blocks are final. The node does nothing more, after a restart too. */
  | { readonly kind: 'halted'; readonly detail: string; readonly evidence: readonly Uint8Array[] }

/** The clock, network and disk under a node. No method may call back into the node before it returns. */
export interface Host<T extends Types> {
  /** Whole milliseconds since 1970. */
  now(): number
  /** Asks for one call of `node.tick()` at that time or soon after. Replaces the previous request. */
  wakeAt(timeMs: number): void
  /** Gossips to every node. The network may drop bytes that it has carried before. */
  broadcast(bytes: Uint8Array): void
  /** Sends to one peer. It may be lost. */
  send(peer: Peer, bytes: Uint8Array): void
  /** Reads a chain record from a confirmed write. */
  read(key: string): Uint8Array | undefined
  /** Calls `confirm` once the write is durable, and never if it fails. One write is open at a time. */
  write(write: Write, confirm: () => void): void
  /** Releases or retakes the signing journal's lock, then calls `confirm`. No journal write is open. */
  holdJournal(held: boolean, confirm: () => void): void
  emit(event: NodeEvent<T>): void
}
