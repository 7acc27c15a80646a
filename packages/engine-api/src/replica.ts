import type { Id } from './basics/index.js'
import type { Chain, Entry, Payload, Types } from './chain/model.js'

/** What a node tells its replica. */
export type Input<T extends Types> =
  /** Sent on start, at `wakeAtMs`, when the head moves and when the mempool stops being empty. */
  | { readonly kind: 'wake' }
  /**
   * Every valid block, on any fork, before its payload is judged. After a restart the stored blocks
   * come again, before the first `wake`.
   */
  | { readonly kind: 'block'; readonly entry: Entry<T> }
  /** Screened and verified. The same note can come more than once, and the replica's own come too. */
  | { readonly kind: 'note'; readonly note: T['note'] }
  /** From the operator. A step that throws a `QuorateError` refuses it, and must have changed nothing. */
  | { readonly kind: 'command'; readonly command: T['command'] }
  /** The answer to `build`. There is none if the parent or the blob `after` is missing or invalid. */
  | {
      readonly kind: 'built'
      readonly parent: Id
      readonly timeMs: number
      readonly payloads: readonly Payload[]
    }
  /** The answer to `validate`. There is none while a blob cannot be fetched. */
  | { readonly kind: 'validated'; readonly id: Id; readonly valid: boolean }
  /** The answer to `journal`. */
  | { readonly kind: 'journal'; readonly held: boolean }

/**
 * Within a lane, new positions only rise, and a position has one set of bytes, which may always be sent
 * again. A lane keeps the bytes of its last 64 positions that share the newest one's first number.
 */
export interface Duty {
  readonly lane: string
  readonly position: readonly bigint[]
}

/** How an election ended at this node. Weights are in any one unit. */
export interface Tally {
  readonly election: string
  readonly weight: bigint
  readonly quorum: bigint
  readonly total: bigint
  /** The certificate's size, if there was one. */
  readonly certificateBytes?: number
}

/** What a replica asks of its node. Effects are carried out in order. */
export type Effect =
  /** Durable before this or any later step sends. `null` deletes. */
  | { readonly kind: 'save'; readonly key: string; readonly value: Uint8Array | null }
  /**
   * To peers, and back to this node. Bytes that were sent or received before go straight to neighbours,
   * as a retransmission. A blob is only kept, for peers to fetch.
   */
  | { readonly kind: 'send'; readonly bytes: Uint8Array; readonly duty?: Duty }
  /** To this node alone: a block or certificate that every node assembles for itself. */
  | { readonly kind: 'import'; readonly bytes: Uint8Array }
  /**
   * A payload per limit, each valid on top of the one before. `after` names a blob to treat as already
   * applied. A limit counts four bytes per transaction on top of its length.
   */
  | {
      readonly kind: 'build'
      readonly parent: Id
      readonly after?: Id
      readonly timeMs: number
      readonly author: Id
      readonly maxBytes: readonly number[]
    }
  /** Asks if a payload is valid on `parent`. Time and author default to the parent's, as a blob needs. */
  | {
      readonly kind: 'validate'
      readonly id: Id
      readonly parent: Id
      readonly payload: Payload | Id
      readonly timeMs?: number
      readonly author?: Id
    }
  /**
   * Adds weight to a block, once per key and block. `proof` is a note that makes any replica ask for the
   * same boost, however much later: it is stored, served in sync and replayed on restart.
   */
  | {
      readonly kind: 'boost'
      readonly key: string
      readonly block: Id
      readonly weight: bigint
      readonly proof: Uint8Array
    }
  /** Releases the signing journal to the operator, or takes it back. Saves and duties are withheld meanwhile. */
  | { readonly kind: 'journal'; readonly held: boolean }
  /** Something that an operator should know, such as an equivocation or why there was no vote. */
  | {
      readonly kind: 'report'
      readonly code: string
      readonly detail?: string
      readonly evidence?: readonly Uint8Array[]
    }
  /** For reports and metrics, once per election. */
  | ({ readonly kind: 'tally' } & Tally)

/** The result of one step. Each step's `wakeAtMs` replaces the last one; with none there is no timer. */
export interface Step {
  readonly effects: readonly Effect[]
  readonly wakeAtMs?: number
}

/** One participant: a synchronous state machine that acts only through the effects that it returns. */
export interface Replica<T extends Types> {
  /** `nowMs` is a whole number. */
  step(input: Input<T>, chain: Chain<T>, nowMs: number): Step
  /** Answers a read-only question about this replica in JSON, or `undefined` to leave it to the engine. */
  query?(method: string, params: unknown, chain: Chain<T>): unknown
}
