import { digestId, fromId, type Id, toId } from '../basics/index.js'
import type { Transaction } from './transaction.js'

/** The transactions of one payload, in order. None is expired or already on the chain. */
export interface Work {
  readonly transactions: readonly Transaction[]
  readonly execution?: Uint8Array
  readonly timeMs: number
  readonly author: Id
}

/**
 * What a chain is for. Every method is pure: a state is never changed, so each fork has its own and a
 * reorg undoes nothing.
 */
export interface Application<S = unknown> {
  readonly genesis: S
  /** Chooses from the candidates, which fit the block, and adds what it computed. Must pass `validate`. */
  build(state: S, candidates: Work): Pick<Work, 'transactions' | 'execution'>
  validate(state: S, work: Work): boolean
  apply(state: S, work: Work): S
  snapshot(state: S): Uint8Array
  restore(snapshot: Uint8Array): S
  /** Whether a transaction may wait in the mempool. By default any may. */
  admits?(transaction: Transaction): boolean
  /** Answers a read-only question in JSON, or `undefined` for a method that it does not have. */
  query?(state: S, method: string, params: unknown): unknown
}

/** The built-in application: an ordered log of opaque transactions, whose state is a running digest. */
export const orderedLog: Application<Id> = {
  genesis: digestId(new Uint8Array()),
  build: (_digest, { transactions }) => ({ transactions }),
  validate: () => true,
  apply: (digest, { transactions }) =>
    transactions.length === 0
      ? digest
      : digestId(new TextEncoder().encode(digest + transactions.map(({ id }) => id).join(''))),
  snapshot: fromId,
  restore: toId,
  query: (digest, method) => (method === 'log_digest' ? digest : undefined),
}
