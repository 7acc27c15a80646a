import type { Id } from '../basics/index.js'
import { maxPayloadTransactions } from './payload.js'
import type { Transaction } from './transaction.js'

/** What a transaction costs in a payload beyond its length. */
const framingBytes = 4
/** A payload counts as full once this many transactions were too long for the room left. */
const maxMisfits = 64

/** Transactions that the head's chain does not hold yet, in order of arrival. */
export class Mempool {
  readonly #waiting = new Map<Id, Transaction>()
  #bytes = 0
  #firstExpiryMs = Number.POSITIVE_INFINITY

  get size(): number {
    return this.#waiting.size
  }

  get bytes(): number {
    return this.#bytes
  }

  get oldest(): Transaction | undefined {
    return this.#waiting.values().next().value
  }

  get(id: Id): Transaction | undefined {
    return this.#waiting.get(id)
  }

  add(transaction: Transaction): void {
    if (this.#waiting.has(transaction.id)) return
    this.#waiting.set(transaction.id, transaction)
    this.#bytes += transaction.bytes.length
    this.#firstExpiryMs = Math.min(this.#firstExpiryMs, transaction.expiresAtMs)
  }

  remove({ id, bytes }: Transaction): void {
    if (this.#waiting.delete(id)) this.#bytes -= bytes.length
  }

  /** Sends a waiting transaction to the back of the queue. */
  postpone(transaction: Transaction): void {
    if (this.#waiting.delete(transaction.id)) this.#waiting.set(transaction.id, transaction)
  }

  expire(nowMs: number): void {
    if (nowMs <= this.#firstExpiryMs) return
    this.#firstExpiryMs = Number.POSITIVE_INFINITY
    for (const transaction of this.#waiting.values()) {
      if (transaction.expiresAtMs < nowMs) this.remove(transaction)
      else this.#firstExpiryMs = Math.min(this.#firstExpiryMs, transaction.expiresAtMs)
    }
  }

  /** The oldest eligible transactions that fit in `maxBytes`. */
  select(maxBytes: number, eligible: (transaction: Transaction) => boolean): Transaction[] {
    const chosen: Transaction[] = []
    let room = maxBytes
    let misfits = 0
    for (const transaction of this.#waiting.values()) {
      const cost = framingBytes + transaction.bytes.length
      // One that no payload of this size can hold says nothing of how full this one is.
      if (cost > maxBytes || !eligible(transaction)) continue
      if (cost <= room) {
        chosen.push(transaction)
        room -= cost
      } else misfits++
      if (misfits === maxMisfits || chosen.length === maxPayloadTransactions) break
    }
    return chosen
  }
}
