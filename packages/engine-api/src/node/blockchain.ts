import { accept, type Id, present, type Verdict } from '../basics/index.js'
import type { Application, Work } from '../chain/application.js'
import { idsOf, Ledger, type Lineage, originOf, type Place } from '../chain/ledger.js'
import { Mempool } from '../chain/mempool.js'
import type { Chain, Entry, Payload, Types } from '../chain/model.js'
import { BlockTree } from '../chain/tree.js'
import type { ConsensusEngine } from '../engine.js'
import type { Block, BlockData, Executed } from './block.js'
import type { Codec, Item } from './codec.js'
import type { Applied, NodeEvent, Peer } from './host.js'
import type { Limits } from './limits.js'
import { Shelf } from './shelf.js'
import { canStandIn } from './stand-in.js'
import type { Bundle, Store } from './store.js'

/** Where a chain starts: genesis or a snapshot. */
export interface Root<T extends Types> {
  readonly entry: Entry<T>
  readonly state: unknown
  readonly total: bigint
}

export interface BlockchainParts<T extends Types> {
  readonly engine: ConsensusEngine<T>
  readonly application: Application
  readonly codec: Codec<T>
  readonly limits: Limits
  readonly store: Store
  emit(event: NodeEvent<T>): void
}

function proofsOf<T extends Types>({ data }: Block<T>): Uint8Array[] {
  return [...(data.boosts?.values() ?? [])]
}

function bytesOf<T extends Types>(blocks: readonly Block<T>[]): number {
  return blocks.reduce((total, { data }) => total + data.bytes.length, 0)
}

function applied<T extends Types>({ entry, data }: Block<T>): Applied<T> {
  return { entry, transactions: present(data.executed).transactions }
}

/** Fork choice over verified blocks, with the ledger, the mempool and the store kept in step with the head. */
export class Blockchain<T extends Types> implements Chain<T> {
  readonly tree: BlockTree<T, BlockData<T>>
  readonly ledger: Ledger
  readonly mempool = new Mempool()
  readonly #parts: BlockchainParts<T>
  readonly #shelf: Shelf<T>
  #tip: Block<T>
  #snapshotDepth = 0
  #sideBytes = 0
  /** True while the blocks being added come from the store, and need not be written again. */
  replaying = false
  /** Rises whenever a block is added or executed, so that work that waits for one knows when to look again. */
  revision = 0

  constructor(parts: BlockchainParts<T>, { entry, state, total }: Root<T>) {
    const { id, height } = entry.header
    const bytes = parts.store.block(height) ?? new Uint8Array()
    const data = {
      bytes,
      place: { block: id, height, anchored: true },
      executed: { state, transactions: [] },
    }
    this.#parts = parts
    this.ledger = new Ledger(parts.application)
    this.#shelf = new Shelf(parts, this.ledger)
    this.tree = new BlockTree<T, BlockData<T>>(entry, data, total)
    this.#tip = this.tree.anchor
  }

  /** The head's block. */
  get tip(): Block<T> {
    return this.#tip
  }

  get head(): Entry<T> {
    return this.#tip.entry
  }

  get(id: Id): Entry<T> | undefined {
    return this.tree.get(id)?.entry
  }

  ancestor(descendant: Id, height: bigint): Entry<T> | undefined {
    const block = this.tree.get(descendant)
    return block && this.tree.ancestor(block, height)?.entry
  }

  isAncestor(ancestor: Id, descendant: Id): boolean {
    const [older, younger] = [this.tree.get(ancestor), this.tree.get(descendant)]
    return !!older && !!younger && this.tree.isAncestor(older, younger)
  }

  stored(block: bigint | Id): Uint8Array | undefined {
    const height = typeof block === 'bigint' ? block : this.#parts.store.heightOf(block)
    return height === undefined ? undefined : this.#parts.store.block(height)
  }

  /** The id at `height` on the way to a block, however far below the anchor. */
  idAt(block: Block<T>, height: bigint): Id | undefined {
    const { genesis } = this.#parts.engine
    if (height === genesis.header.height) return genesis.header.id
    if (height > block.entry.header.height) return undefined
    return (this.tree.ancestor(block, height)?.entry.header ?? this.#parts.store.header(height))?.id
  }

  /** Whether a block is in memory or was ever anchored. */
  knows(id: Id): boolean {
    return (
      !!this.tree.get(id) ||
      id === this.#parts.engine.genesis.header.id ||
      this.#parts.store.heightOf(id) !== undefined
    )
  }

  /** What a peer needs of a block in the tree. */
  bundle(block: Block<T>): Bundle {
    if (this.#shelf.holds(block)) return this.#parts.store.bundle(block.entry.header.height)
    return { blob: block.data.blob?.bytes, block: block.data.bytes, proofs: proofsOf(block) }
  }

  /** For asking the ledger about a block's chain. It then knows all that is current at `timeMs`, by default now. */
  lineage(block: Block<T>, timeMs?: number): Lineage {
    if (timeMs !== undefined) this.#shelf.remindSince(timeMs)
    return (place) => this.tree.ancestor(block, place.height)?.data.place === place
  }

  /** Where a transaction lies on the head's chain, if it is above the anchor or has not long expired. */
  locate(id: Id): Place | undefined {
    return this.ledger.find(id, this.lineage(this.#tip)) ?? this.#shelf.locate(id)
  }

  /** Judges a payload on top of an executed block. */
  execute(parent: Block<T>, payload: Payload, origin: Pick<Work, 'timeMs' | 'author'>): Verdict<Executed> {
    const read = this.#parts.codec.transactions(payload)
    if (!read.ok) return read
    const work = { ...origin, transactions: read.value, execution: payload.execution }
    const lineage = this.lineage(parent, origin.timeMs)
    const state = this.ledger.execute(present(parent.data.executed).state, work, lineage)
    return state.ok ? accept({ state: state.value, transactions: read.value }) : state
  }

  /** Inserts a verified block whose parent is open. `advance` then lets it compete for the head. */
  add(parent: Block<T>, entry: Entry<T>, { bytes, wire }: Item<T, 'block'>, from?: Peer): Block<T> {
    const place = { block: entry.header.id, height: entry.header.height, anchored: false }
    this.revision++
    this.#sideBytes += bytes.length
    return this.tree.add(parent, entry, { bytes, place, from, shelvable: canStandIn(entry, wire.block) })
  }

  /** Executes a block if its blob and parent are ready, then likewise the blocks that waited for it. */
  advance(first: Block<T>): void {
    const queue = [first]
    for (const block of queue) {
      if (this.tree.open(block.entry.header.id) !== block || !this.#settlePayload(block)) continue
      this.revision++
      for (const child of block.children) queue.push(child)
      if (block.data.refused) continue
      if (block.entry.final) this.#finalize(block)
      else if (this.#beats(block, this.#tip)) this.#moveHead(block)
    }
  }

  boost(key: string, id: Id, weight: bigint, proof: Uint8Array): void {
    const block = this.tree.open(id)
    if (!block || block === this.tree.anchor || block.data.boosts?.has(key)) return
    block.data.boosts ??= new Map()
    block.data.boosts.set(key, proof)
    const gainers = this.tree.subtree(block)
    for (const gainer of gainers) gainer.total += weight
    this.#parts.emit({ kind: 'boost', key, block: id, weight })
    if (!this.tree.isAncestor(block, this.#tip)) this.#moveHead(this.#best(gainers, this.#tip))
    else if (!this.replaying) this.#parts.store.putProofs(block.entry.header.height, proofsOf(block))
  }

  /** Applies the rollback and side-block limits. Left until a run of blocks has had all its boosts. */
  prune(): void {
    const { rollbackBlocks, sideBlocks, sideBytes } = this.#parts.limits
    if (this.#tip.depth - this.tree.anchor.depth > rollbackBlocks)
      this.anchorAt(this.head.header.height - BigInt(rollbackBlocks))
    const length = this.#tip.depth - this.tree.anchor.depth
    while (this.tree.size - length > sideBlocks || this.#sideBytes > sideBytes) {
      this.#forget(this.tree.trim(this.#tip, length + (this.tree.size - length) / 2))
    }
  }

  /** Moves the anchor up the head's chain. */
  anchorAt(height: bigint): void {
    const { engine, application, limits, store, emit } = this.#parts
    while (this.tree.anchor.entry.header.height < height) {
      const former = this.tree.anchor
      const block = present(this.tree.ancestor(this.#tip, former.entry.header.height + 1n))
      this.#shelf.recallAnchor(block)
      const rivals = this.tree.advanceAnchor(block)
      const event = { kind: 'anchored', ...applied(block) } as const
      this.#forget(rivals)
      this.ledger.anchor(block.data.place, event.transactions, block.entry.header.timeMs)
      former.data.executed = former.data.blob = undefined
      emit(event)
      for (const rival of rivals) if (rival.entry.final) this.conflict(rival.entry, rival.data.bytes)
    }
    if (this.replaying) return
    const { entry, data, depth, total } = this.tree.anchor
    store.putTips(this.head.header.height, entry.header.height)
    if (depth - this.#snapshotDepth < limits.snapshotBlocks) return
    this.#snapshotDepth = depth
    store.putSnapshot({
      entry: engine.snapshot(entry),
      application: application.snapshot(present(data.executed).state),
      total,
    })
  }

  /** Deals with a verified block that branches off below the anchor. */
  conflict(entry: Entry<T>, bytes: Uint8Array): void {
    const { id, height } = entry.header
    const sibling = this.tree.ancestor(this.#tip, height)
    const ours = [sibling, this.tree.anchor, this.#tip].find((block) => block?.entry.final)
    if (!entry.final || !ours) {
      this.reportDeepFork(id, height)
      return
    }
    const { header } = ours.entry
    const detail = `final block ${id} at height ${height} conflicts with final block ${header.id} at height ${header.height}`
    this.#parts.emit({ kind: 'halted', detail, evidence: [ours.data.bytes, bytes] })
  }

  reportDeepFork(id: Id, height: bigint): void {
    const detail = `block ${id} at height ${height} branches off below the anchor at height ${this.tree.anchor.entry.header.height}`
    this.#parts.emit({ kind: 'report', code: 'deep-fork', detail })
  }

  /** Decides a block's payload if that has become possible. False if nothing changed. */
  #settlePayload({ entry, data, parent }: Block<T>): boolean {
    if (data.executed || data.refused || !parent) return false
    if (!parent.data.refused) {
      const payload = typeof entry.payload === 'string' ? data.blob?.wire.payload : entry.payload
      if (!payload || !parent.data.executed) return false
      const verdict = this.execute(parent, payload, originOf(entry, parent.entry))
      if (verdict.ok) {
        data.executed = verdict.value
        this.ledger.record(data.place, idsOf(verdict.value.transactions))
        return true
      }
      this.#parts.emit({
        kind: 'report',
        code: verdict.code,
        detail: `block ${entry.header.id}: ${verdict.detail}`,
        evidence: [data.bytes],
      })
    }
    data.refused = true
    return true
  }

  #beats(block: Block<T>, head: Block<T>): boolean {
    return (
      block.total > head.total ||
      (block.total === head.total && block !== head && this.#parts.engine.breakTie(block.entry, head.entry))
    )
  }

  #best(blocks: readonly Block<T>[], start: Block<T>): Block<T> {
    return blocks.reduce(
      (best, block) => (block.data.executed && this.#beats(block, best) ? block : best),
      start,
    )
  }

  /** A final block wins whatever its weight. It was only just executed, so none of its children is. */
  #finalize(block: Block<T>): void {
    this.#moveHead(block)
    this.anchorAt(block.entry.header.height)
  }

  #moveHead(tip: Block<T>): void {
    if (tip === this.#tip) return
    const { store, emit } = this.#parts
    const { left, joined } = this.tree.route(this.#tip, tip)
    this.#shelf.recallAbove(this.#tip.depth - left.length)
    const event = { kind: 'head', reverted: left.map(applied), applied: joined.map(applied) } as const
    this.#tip = tip
    this.#sideBytes += bytesOf(left) - bytesOf(joined)
    for (const { transactions } of event.reverted)
      for (const transaction of transactions) this.mempool.add(transaction)
    for (const { transactions } of event.applied)
      for (const transaction of transactions) this.mempool.remove(transaction)
    if (!this.replaying) {
      for (const { entry } of left) store.deleteBlock(entry.header)
      for (const block of joined)
        store.putBlock(block.entry.header, this.bundle(block), applied(block).transactions)
      store.putTips(tip.entry.header.height, this.tree.anchor.entry.header.height)
    }
    emit(event)
    this.#shelve(2 * joined.length)
  }

  /** Takes a few blocks for each new one, so that no run of deep forks can recall more than the chain has grown. */
  #shelve(count: number): void {
    const shelf = this.#shelf
    // The head is always whole, since a final one may be needed as evidence before it is anchored.
    const last = this.tree.atDepth(this.#tip, this.#tip.depth - Math.max(1, this.#parts.limits.wholeBlocks))
    for (let turn = 0; last && turn < count; turn++) {
      if (shelf.depth < last.depth) shelf.offer(present(this.tree.atDepth(last, shelf.depth + 1)))
      shelf.forgetBefore(last.entry.header.timeMs)
    }
  }

  #forget(blocks: readonly Block<T>[]): void {
    this.#sideBytes -= bytesOf(blocks)
    for (const { data } of blocks)
      if (data.executed) this.ledger.erase(data.place, idsOf(data.executed.transactions))
  }
}
