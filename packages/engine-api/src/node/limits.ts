/** What bounds a node's memory and patience. None of it is a consensus rule. */
export interface Limits {
  /** The deepest reorg. A block with this many on top becomes the anchor. */
  readonly rollbackBlocks: number
  /** The newest blocks of the head's chain, which stay whole in memory. Older ones are read from the store. */
  readonly wholeBlocks: number
  /** Blocks off the head's chain. Past either limit the lightest branches are dropped. */
  readonly sideBlocks: number
  readonly sideBytes: number
  readonly mempoolTransactions: number
  readonly mempoolBytes: number
  /** Orphans and early notes. Past either limit the peer with the most loses its oldest. */
  readonly parkedMessages: number
  readonly parkedBytes: number
  /** How far ahead of the clock a block may be dated and still be kept until its time. */
  readonly futureMs: number
  /** How long notes and transactions wait to be handled together. */
  readonly batchMs: number
  /** Notes verified at once. A full batch does not wait. */
  readonly batchNotes: number
  /** Anchored blocks between two snapshots. A restart replays at most these and the blocks above the anchor. */
  readonly snapshotBlocks: number
}

/** The limits of a node that sets none. */
export const defaultLimits: Limits = {
  rollbackBlocks: 2160,
  wholeBlocks: 16,
  sideBlocks: 16_384,
  sideBytes: 2 * 2 ** 30,
  mempoolTransactions: 200_000,
  mempoolBytes: 128 * 2 ** 20,
  parkedMessages: 4096,
  parkedBytes: 32 * 2 ** 20,
  futureMs: 30_000,
  batchMs: 2,
  batchNotes: 1024,
  snapshotBlocks: 256,
}

/** The longest message between nodes. */
export const maxMessageBytes = 8 * 2 ** 20

/** How long a parked message is kept, a blob is asked for, and a verified note is remembered. */
export const patienceMs = 60_000

/** The time of a timer that is not set. */
export const never = Number.POSITIVE_INFINITY
