import { accept, type Id, invalid, type Verdict } from '../basics/index.js'
import type { Application, Work } from './application.js'
import type { Entry, Payload, Types } from './model.js'
import { decodeTransaction, isCurrent, type Transaction } from './transaction.js'

/** A block that holds transactions. It stands in for the block, which leaves memory long before they expire. */
export interface Place {
  readonly block: Id
  readonly height: bigint
  /** True once every possible chain builds on the block. */
  anchored: boolean
}

/** Whether the chain being extended builds on a place that is not yet anchored. */
export type Lineage = (place: Place) => boolean

/** What must be remembered of a transaction so that it never applies twice. */
export type Receipt = Pick<Transaction, 'id' | 'expiresAtMs'>

export function idsOf(receipts: readonly Receipt[]): Id[] {
  return receipts.map(({ id }) => id)
}

/** Transactions that expire within one span are forgotten together. */
const expirySpanMs = 4096
const nowhere: readonly Place[] = []

/** Reads a payload's transactions, and refuses a payload that repeats one. */
export function readTransactions(payload: Payload): Verdict<readonly Transaction[]> {
  const transactions = new Map<Id, Transaction>()
  for (const bytes of payload.transactions) {
    const read = decodeTransaction(bytes)
    if (!read.ok) return read
    const { id } = read.value
    if (transactions.has(id))
      return invalid('transaction-repeated', `transaction ${id} is in the payload twice`)
    transactions.set(id, read.value)
  }
  return accept([...transactions.values()])
}

/** The time and author by which a block's payload is judged: those of whoever put the payload together. */
export function originOf<T extends Types>(
  entry: Entry<T>,
  parent: Entry<T>,
): Pick<Work, 'timeMs' | 'author'> {
  const { header, author } = typeof entry.payload === 'string' ? parent : entry
  return { timeMs: header.timeMs, author }
}

/** Which unexpired transactions lie in which blocks, on all forks, and the payload rule that rests on it. */
export class Ledger {
  readonly #application: Application
  readonly #places = new Map<Id, readonly Place[]>()
  readonly #expiring = new Map<number, Id[]>()
  #forgottenSpan = 0

  constructor(application: Application) {
    this.#application = application
  }

  get size(): number {
    return this.#places.size
  }

  /** Where a transaction lies on a chain, if it does. */
  find(id: Id, lineage: Lineage): Place | undefined {
    return this.#places.get(id)?.find((place) => place.anchored || lineage(place))
  }

  /** Judges a payload on top of `state`, and gives the application's state after it. */
  execute(state: unknown, work: Work, lineage: Lineage): Verdict<unknown> {
    for (const transaction of work.transactions) {
      if (!isCurrent(transaction, work.timeMs)) {
        return invalid(
          'transaction-expiry',
          `transaction ${transaction.id} expires at ${transaction.expiresAtMs}, and is not current at ${work.timeMs}`,
        )
      }
      const place = this.find(transaction.id, lineage)
      if (place)
        return invalid(
          'transaction-repeated',
          `transaction ${transaction.id} is already in block ${place.height}`,
        )
    }
    if (!this.#application.validate(state, work))
      return invalid('payload-refused', 'the application refused the payload')
    return accept(this.#application.apply(state, work))
  }

  record(place: Place, ids: readonly Id[]): void {
    this.#update(ids, (places) => places.concat(place))
  }

  /** Undoes `record`. */
  erase(place: Place, ids: readonly Id[]): void {
    this.#update(ids, (places) => places.filter((other) => other !== place))
  }

  /** Marks a recorded block as anchored, and forgets what no block after `timeMs` could hold. */
  anchor(place: Place, receipts: readonly Receipt[], timeMs: number): void {
    place.anchored = true
    for (const { id, expiresAtMs } of receipts) {
      const span = Math.floor(expiresAtMs / expirySpanMs)
      if (!this.#expiring.get(span)?.push(id)) this.#expiring.set(span, [id])
    }
    const current = Math.floor(timeMs / expirySpanMs)
    if (current === this.#forgottenSpan) return
    this.#forgottenSpan = current
    for (const [span, ids] of this.#expiring) {
      if (span >= current) continue
      for (const id of ids) this.#places.delete(id)
      this.#expiring.delete(span)
    }
  }

  /** Transactions mostly travel together, so a run of them shares one list of places. */
  #update(ids: readonly Id[], change: (places: readonly Place[]) => readonly Place[]): void {
    let before: readonly Place[] | undefined
    let after = nowhere
    for (const id of ids) {
      const places = this.#places.get(id) ?? nowhere
      if (places !== before) after = change(places)
      before = places
      if (after.length > 0) this.#places.set(id, after)
      else this.#places.delete(id)
    }
  }
}
