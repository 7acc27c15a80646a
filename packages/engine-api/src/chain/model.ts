import type { Id } from '../basics/index.js'

/** The types that are an engine's own business. */
export interface Types {
  block: unknown
  state: unknown
  note: unknown
  command: unknown
  keys: unknown
}

/** What every engine's blocks have in common. */
export interface Header {
  readonly id: Id
  readonly parent: Id
  readonly height: bigint
  readonly timeMs: number
}

/** Opaque to consensus. `execution` carries what the application computed, such as Ethereum's roots. */
export interface Payload {
  readonly transactions: readonly Uint8Array[]
  readonly execution?: Uint8Array
}

/** A valid block with the state after it. Never changed, so forks cannot disturb each other. */
export interface Entry<T extends Types> {
  readonly header: Header
  readonly block: T['block']
  readonly state: T['state']
  readonly author: Id
  /** This block's own weight, above zero. */
  readonly weight: bigint
  readonly final: boolean
  /** An id names a blob that the parent announced. It is judged by the parent's time and author. */
  readonly payload: Payload | Id
}

/** A node's view of the block tree. Compare entries by id: an old one may be read from the store again. */
export interface Chain<T extends Types> {
  readonly head: Entry<T>
  /** A block in memory: the anchor, those above it on any fork, and the last few below it. */
  get(id: Id): Entry<T> | undefined
  /** The block at `height` on the way to `descendant`, if both are in memory. */
  ancestor(descendant: Id, height: bigint): Entry<T> | undefined
  /** A block counts as its own ancestor. False unless both are in memory. */
  isAncestor(ancestor: Id, descendant: Id): boolean
  /** The bytes of a block of the head's chain, however old, by height or id. Genesis has none. */
  stored(block: bigint | Id): Uint8Array | undefined
}
