import type { KeyedPool, StakeSnapshot } from '../stake/index.js'
import type { Amendment } from '../wire/change.js'

/** A pool's entry in the registry. The proof of its voting key has been verified. */
export interface PoolRecord extends KeyedPool {
  /** Signs its blocks, draws and changes, and never changes itself. */
  readonly poolKey: Uint8Array
  /** Of its last change to each field. */
  readonly sequences: Readonly<Record<Amendment['field'], number>>
}

/** What is fixed for an epoch. Blocks that agree on it share one object. Pools may have no stake or no key. */
export interface Epoch extends StakeSnapshot<PoolRecord> {
  readonly number: number
  readonly firstSlot: number
  readonly nonce: Uint8Array
}
