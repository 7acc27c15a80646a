import { type Id, oncePer, present, type Verdict } from '../basics/index.js'
import { idsOf, type Ledger, type Place } from '../chain/ledger.js'
import type { Types } from '../chain/model.js'
import type { Wire } from '../engine.js'
import type { Block } from './block.js'
import { type Codec, type Item, isKind } from './codec.js'
import { StandIn } from './stand-in.js'
import { corruptStore, type Store } from './store.js'

interface ShelfParts<T extends Types> {
  readonly codec: Codec<T>
  readonly store: Store
}

interface Shelved<T extends Types> {
  readonly block: Block<T>
  readonly standIn: StandIn<T>
  /** The latest expiry in this block and in those that were shelved under it. */
  readonly horizonMs: number
  /** Its transactions' ids while the ledger has them, and after that only the first digits of each. */
  ids: readonly Id[] | string
}

/** Enough to tell which few blocks are worth reading for a transaction. */
const prefixOf = (id: Id): string => id.slice(2, 8)
/** Simulated nodes share their lists of transactions, and through these two what is kept of them. */
const listIds = oncePer(idsOf)
const joinPrefixes = oncePer((ids: readonly Id[]) => ids.map(prefixOf).join(''))
const noBytes = new Uint8Array()
const noTransactions = Object.freeze([])

/**
 * Keeps old blocks of the head's chain out of memory, long before the anchor reaches them. First a block's bytes
 * go, and once its transactions have expired the ledger forgets them. Only a deep fork needs either, and gets
 * them back from the store. The block keeps its place in the tree and its states, so no verdict changes.
 */
export class Shelf<T extends Types> {
  readonly #parts: ShelfParts<T>
  readonly #ledger: Ledger
  readonly #fetch = (block: Block<T>): T['block'] =>
    this.holds(block) ? this.#readBlock(block).wire.block : block.entry.block
  /** Oldest first. All lie above the anchor. */
  readonly #shelved: Shelved<T>[] = []
  /** How many of them, from the oldest, the ledger has forgotten. */
  #forgotten = 0
  /** Every block up to this depth has had its turn. */
  depth = 0

  constructor(parts: ShelfParts<T>, ledger: Ledger) {
    this.#parts = parts
    this.#ledger = ledger
  }

  /** Whether a block's bytes are in the store alone. */
  holds({ data }: Block<T>): boolean {
    return data.bytes === noBytes
  }

  /** Gives the next block its turn. One with no transactions is too small to be worth it. */
  offer(block: Block<T>): void {
    const { data } = block
    const { state, transactions } = present(data.executed)
    this.depth = block.depth
    if (transactions.length === 0 || !data.shelvable) return
    const horizonMs = transactions.reduce(
      (latest, { expiresAtMs }) => Math.max(latest, expiresAtMs),
      this.#shelved.at(-1)?.horizonMs ?? 0,
    )
    const standIn = new StandIn(block, this.#fetch)
    this.#shelved.push({ block, standIn, horizonMs, ids: listIds(transactions) })
    data.bytes = noBytes
    data.blob = undefined
    data.executed = { state, transactions: noTransactions }
    block.entry = standIn
  }

  /** Lets the ledger forget the next block, if no block dated `timeMs` or later could repeat any of it. */
  forgetBefore(timeMs: number): void {
    const next = this.#shelved[this.#forgotten]
    if (typeof next?.ids !== 'object' || next.horizonMs >= timeMs) return
    this.#ledger.erase(next.block.data.place, next.ids)
    next.ids = joinPrefixes(next.ids)
    this.#forgotten++
  }

  /** Reminds the ledger of every transaction that a block dated `timeMs` could repeat. */
  remindSince(timeMs: number): void {
    while (this.#forgotten > 0 && present(this.#shelved[this.#forgotten - 1]).horizonMs >= timeMs) {
      const last = present(this.#shelved[this.#forgotten - 1])
      last.ids = this.#readIds(last.block)
      this.#ledger.record(last.block.data.place, last.ids)
      this.#forgotten--
    }
  }

  /** Where a transaction lies that the ledger has forgotten. */
  locate(id: Id): Place | undefined {
    const prefix = prefixOf(id)
    const holdsIt = ({ block, ids }: Shelved<T>): boolean =>
      typeof ids === 'string' && ids.includes(prefix) && this.#readIds(block).includes(id)
    return this.#shelved.find(holdsIt)?.block.data.place
  }

  /** Brings back the blocks above a depth, before a reorg takes them from the store. */
  recallAbove(depth: number): void {
    while ((this.#shelved.at(-1)?.block.depth ?? depth) > depth) this.#restore(present(this.#shelved.pop()))
    this.#forgotten = Math.min(this.#forgotten, this.#shelved.length)
    this.depth = Math.min(this.depth, depth)
  }

  /** Brings back the block that is about to become the anchor. */
  recallAnchor(block: Block<T>): void {
    this.depth = Math.max(this.depth, block.depth)
    if (!this.holds(block)) return
    this.#restore(present(this.#shelved.shift()))
    this.#forgotten = Math.max(0, this.#forgotten - 1)
  }

  #restore({ block, standIn, ids }: Shelved<T>): void {
    const { codec, store } = this.#parts
    const { data } = block
    const item = this.#readBlock(block)
    const entry = standIn.with(item.wire.block)
    const { header, payload } = entry
    if (typeof payload === 'string') {
      data.blob = this.#read(block, 'blob', store.blob(header.height))
      if (data.blob.wire.id !== payload) throw corruptStore(`record blob/${header.height} holds another blob`)
    }
    const transactions = codec.transactions(
      typeof payload === 'string' ? present(data.blob).wire.payload : payload,
    )
    data.executed = { state: present(data.executed).state, transactions: sound(block, transactions) }
    data.bytes = item.bytes
    block.entry = entry
    if (typeof ids === 'string') this.#ledger.record(data.place, idsOf(data.executed.transactions))
  }

  #readIds({ entry }: Block<T>): Id[] {
    const receipts = this.#parts.store.receipts(entry.header.height)
    if (receipts.length === 0) throw corruptStore(`record receipts/${entry.header.height} is missing`)
    return idsOf(receipts)
  }

  #readBlock(block: Block<T>): Item<T, 'block'> {
    const { id, height } = block.entry.header
    const item = this.#read(block, 'block', this.#parts.store.block(height))
    if (item.wire.header.id !== id) throw corruptStore(`record block/${height} holds another block`)
    return item
  }

  #read<K extends Wire<T>['kind']>(block: Block<T>, kind: K, bytes: Uint8Array = noBytes): Item<T, K> {
    const item = sound(block, this.#parts.codec.item(bytes))
    if (isKind(item, kind)) return item
    throw corruptStore(`record ${kind}/${block.entry.header.height} is no ${kind}`)
  }
}

function sound<T extends Types, V>({ entry }: Block<T>, verdict: Verdict<V>): V {
  if (verdict.ok) return verdict.value
  throw corruptStore(`block ${entry.header.height} is now refused (${verdict.code}: ${verdict.detail})`)
}
