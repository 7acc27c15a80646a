import { accept, type Id, invalid, type Refusal, stale, type Verdict } from '../basics/index.js'
import type { Types } from '../chain/model.js'
import { maxTransactionLifetimeMs, type Transaction } from '../chain/transaction.js'
import { type Context, paceMs, sendToNeighbours } from './context.js'
import type { Peer, Relay } from './host.js'
import { never } from './limits.js'
import { encodeFrame, maxFrameItems } from './messages.js'
import { alreadyKnown } from './notes.js'

const frameBytes = 256 * 1024

function* frames(transactions: readonly Transaction[]): Iterable<Uint8Array> {
  let batch: Uint8Array[] = []
  let size = 0
  for (const [index, { bytes }] of transactions.entries()) {
    batch.push(bytes)
    size += bytes.length
    if (size < frameBytes && batch.length < maxFrameItems && index < transactions.length - 1) continue
    yield encodeFrame({ kind: 'transactions', transactions: batch })
    batch = []
    size = 0
  }
}

/** Lets transactions into the mempool and spreads them. */
export class TransactionGossip<T extends Types> {
  readonly #context: Context<T>
  /** Those submitted here, by when they were last offered. Peers may have missed them or lost them in a crash. */
  readonly #own = new Map<Id, { readonly offeredAtMs: number; readonly expiresAtMs: number }>()
  /** Those of them that left the mempool for a block, with their expiry. A reorg makes them wait again. */
  readonly #placed = new Map<Id, number>()
  #unsent: Transaction[] = []
  #front: { readonly transaction?: Transaction; readonly sinceMs: number } = { sinceMs: 0 }
  #sendAtMs = never
  #sweepAtMs = 0

  constructor(context: Context<T>) {
    this.#context = context
  }

  get dueMs(): number {
    return Math.min(this.#sendAtMs, this.#sweepAtMs)
  }

  submit(bytes: Uint8Array): Verdict<Id> {
    const { codec, host, limits } = this.#context
    const read = codec.transaction(bytes)
    if (!read.ok) return read
    const { id, expiresAtMs } = read.value
    const nowMs = host.now()
    const refusal = this.#admit(read.value, nowMs)
    if (refusal) return refusal === alreadyKnown ? accept(id) : refusal
    this.#own.set(id, { offeredAtMs: nowMs, expiresAtMs })
    if (this.#unsent.push(read.value) === 1) this.#sendAtMs = nowMs + limits.batchMs
    return accept(id)
  }

  receive(from: Peer, transactions: readonly Transaction[], relay?: Relay): void {
    const nowMs = this.#context.host.now()
    const fresh = transactions.filter((transaction) => !this.#admit(transaction, nowMs))
    if (relay) relay(fresh.length > 0 ? 'accept' : 'ignore')
    else for (const frame of frames(fresh)) sendToNeighbours(this.#context, frame, from)
  }

  /** Takes note of transactions that a reorg has returned to the mempool. */
  reclaim(transactions: readonly Transaction[]): void {
    const offeredAtMs = this.#context.host.now()
    for (const { id, expiresAtMs } of transactions)
      if (this.#placed.delete(id)) this.#own.set(id, { offeredAtMs, expiresAtMs })
  }

  tick(nowMs: number): void {
    if (nowMs >= this.#sendAtMs) {
      for (const frame of frames(this.#unsent)) this.#context.host.broadcast(frame)
      this.#unsent = []
      this.#sendAtMs = never
    }
    if (nowMs < this.#sweepAtMs) return
    this.#sweepAtMs = nowMs + paceMs(this.#context, 1, 1000, 10_000)
    this.#context.chain.mempool.expire(nowMs)
    for (const [id, expiresAtMs] of this.#placed) {
      if (this.#isOpen(id, expiresAtMs, nowMs)) break
      this.#placed.delete(id)
    }
    for (const frame of frames(this.#overdue(nowMs))) sendToNeighbours(this.#context, frame)
  }

  /**
   * At most one message's worth of our own transactions that have waited for several blocks. While the front
   * of the mempool moves they are only waiting their turn; one that peers lack ends up stuck there.
   */
  #overdue(nowMs: number): Transaction[] {
    const { chain, engine } = this.#context
    const { oldest } = chain.mempool
    if (oldest !== this.#front.transaction) this.#front = { transaction: oldest, sinceMs: nowMs }
    const cutOffMs = nowMs - Math.max(4000, 4 * engine.blockMs)
    const overdue: Transaction[] = []
    let size = 0
    for (const [id, { offeredAtMs, expiresAtMs }] of this.#own) {
      if (size >= frameBytes || offeredAtMs > cutOffMs) break
      const waiting = chain.mempool.get(id)
      if (waiting && this.#front.sinceMs > cutOffMs) continue
      this.#own.delete(id)
      if (!this.#isOpen(id, expiresAtMs, nowMs)) continue
      if (!waiting) {
        this.#placed.set(id, expiresAtMs)
        continue
      }
      this.#own.set(id, { offeredAtMs: nowMs, expiresAtMs })
      overdue.push(waiting)
      size += waiting.bytes.length
    }
    return overdue
  }

  /** Whether a transaction may yet need a block: it has neither expired nor been anchored. */
  #isOpen(id: Id, expiresAtMs: number, nowMs: number): boolean {
    return expiresAtMs >= nowMs && !this.#context.chain.ledger.find(id, () => false)
  }

  #admit(transaction: Transaction, nowMs: number): Refusal | undefined {
    const { application, chain, limits, tell } = this.#context
    const { id, bytes, expiresAtMs } = transaction
    const { mempool } = chain
    if (mempool.get(id) || chain.ledger.find(id, chain.lineage(chain.tip))) return alreadyKnown
    if (expiresAtMs < nowMs || expiresAtMs > nowMs + maxTransactionLifetimeMs + limits.futureMs) {
      return stale(
        'transaction-expiry',
        `expected an expiry from ${nowMs} to ${nowMs + maxTransactionLifetimeMs}, got ${expiresAtMs}`,
      )
    }
    if (mempool.size >= limits.mempoolTransactions || mempool.bytes + bytes.length > limits.mempoolBytes) {
      return stale(
        'mempool-full',
        `the mempool holds ${mempool.size} transactions of ${mempool.bytes} bytes; try again later`,
      )
    }
    if (application.admits?.(transaction) === false)
      return invalid('transaction-refused', 'the application refused the transaction')
    mempool.add(transaction)
    if (mempool.size === 1) tell({ kind: 'wake' })
    return undefined
  }
}
