import {
  type Accepted,
  accept,
  early,
  type Id,
  Recent,
  type Refusal,
  stale,
  type Verdict,
} from '../basics/index.js'
import { failedChecks } from '../chain/checks.js'
import { link } from '../chain/link.js'
import type { Entry, Types } from '../chain/model.js'
import type { Blobs } from './blobs.js'
import type { Block } from './block.js'
import { frameOf, type Item, isKind } from './codec.js'
import { type Context, paceMs, sendToNeighbours } from './context.js'
import type { Peer } from './host.js'
import { never } from './limits.js'
import type { Point } from './messages.js'
import { type Arrival, alreadyKnown, Notes, turnUsed } from './notes.js'
import { Parking } from './parking.js'
import type { Sync } from './sync.js'

type BlockItem<T extends Types> = Item<T> & Item<T, 'block'>

interface Linked<T extends Types> {
  readonly item: BlockItem<T>
  readonly verdict: Accepted<Entry<T>>
}

const belowAnchor = stale('below-anchor', 'the block does not build on the anchor')

/** The way in for an engine's messages: `apply` or `screen`, then `verify`, and only then insert and relay. */
export class Intake<T extends Types> {
  readonly notes: Notes<T>
  readonly parking: Parking<T>
  readonly #context: Context<T>
  readonly #blobs: Blobs<T>
  readonly #sync: Sync<T>
  readonly #deepForks = new Recent<Id, true>(256)
  #retried = { revision: 0, head: '' }

  constructor(context: Context<T>, blobs: Blobs<T>, sync: Sync<T>) {
    this.#context = context
    this.#blobs = blobs
    this.#sync = sync
    this.notes = new Notes(context, (item, arrival, refusal) => this.#conclude(item, arrival, refusal))
    this.parking = new Parking(context.limits)
  }

  receive(item: Item<T>, arrival: Arrival): void {
    if (isKind(item, 'note')) this.notes.receive(item, arrival)
    else if (isKind(item, 'block')) this.#importBlocks([item], arrival, new Map())
    else if (isKind(item, 'blob')) {
      this.#blobs.receive(item)
      arrival.relay?.('ignore')
    }
  }

  /** Imports the valid prefix of a run that was asked for. Gives its last block if all were taken. */
  receiveRun(run: readonly Uint8Array[], from?: Peer): Point | undefined {
    const arrival: Arrival = { from, route: 'quiet' }
    const items: Item<T>[] = []
    for (const bytes of run) {
      const read = this.#context.codec.item(bytes)
      if (!read.ok) {
        this.#context.emit({ kind: 'refused', refusal: read, from })
        break
      }
      items.push(read.value)
    }
    const blocks = items.filter((item) => isKind(item, 'block'))
    const blobs = new Map(items.filter((item) => isKind(item, 'blob')).map((blob) => [blob.wire.id, blob]))
    const whole = this.#importBlocks(blocks, arrival, blobs) && items.length === run.length
    for (const item of items) if (isKind(item, 'note')) this.notes.receive(item, arrival)
    this.notes.verify()
    return whole ? blocks.at(-1)?.wire.header : undefined
  }

  /** Judges a note at once, for a caller that waits for the answer. */
  offer(item: Item<T>): Verdict<undefined> {
    const { engine, chain, host } = this.#context
    if (!isKind(item, 'note')) return stale('not-a-note', `expected a note, got a ${item.wire.kind}`)
    const verdict = engine.screen(item.wire.note, chain, host.now())
    if (!verdict.ok) return verdict
    const [failure] = failedChecks(engine, [verdict])
    if (failure) return failure
    this.notes.receive(item, { route: 'forward' })
    this.notes.verify()
    return accept(undefined)
  }

  /** Gives parked messages another try if the chain or the clock has moved. False if there were none. */
  retry(nowMs: number): boolean {
    const { chain } = this.#context
    if (this.parking.size === 0) return false
    const head = chain.head.header.id
    const moved = head !== this.#retried.head
    if (!moved && chain.revision === this.#retried.revision && nowMs < this.parking.dueMs) return false
    this.#retried = { revision: chain.revision, head }
    const taken = this.parking.take(nowMs, ({ needs }) => (needs ? chain.get(needs) !== undefined : moved))
    for (const { item, from, sinceMs } of taken) {
      this.receive(item, { from, route: from === undefined ? 'quiet' : 'forward', sinceMs })
    }
    return taken.length > 0
  }

  /** Folds consecutive blocks, verifies their checks as one batch and inserts the valid prefix. */
  #importBlocks(
    items: readonly BlockItem<T>[],
    arrival: Arrival,
    blobs: ReadonlyMap<Id, Item<T, 'blob'>>,
  ): boolean {
    const { engine, chain } = this.#context
    const linked: Linked<T>[] = []
    let stop: { item: BlockItem<T>; refusal: Refusal } | undefined
    for (const item of items) {
      const verdict = this.#link(item, linked.at(-1)?.verdict.value, arrival)
      if (verdict.ok) linked.push({ item, verdict })
      else if (verdict === alreadyKnown) {
        this.#supply(chain.tree.open(item.wire.header.id), blobs)
        this.#conclude(item, arrival, verdict)
      } else {
        stop = { item, refusal: verdict }
        break
      }
    }
    const failures = chain.replaying
      ? []
      : failedChecks(
          engine,
          linked.map(({ verdict }) => verdict),
        )
    for (const [index, { item, verdict }] of linked.entries()) {
      const refusal = failures[index] ?? this.#insert(item, verdict, arrival, blobs)
      this.#conclude(item, arrival, refusal)
      if (refusal && refusal !== alreadyKnown) return false
    }
    if (stop) this.#conclude(stop.item, arrival, stop.refusal)
    return !stop
  }

  #link({ wire }: BlockItem<T>, previous: Entry<T> | undefined, arrival: Arrival): Verdict<Entry<T>> {
    const { engine, chain, host, limits } = this.#context
    const { id, parent: parentId, height, timeMs } = wire.header
    const buried = height <= chain.tree.anchor.entry.header.height
    if (chain.get(id) || (buried && chain.knows(id))) return alreadyKnown
    const parent = previous?.header.id === parentId ? previous : chain.get(parentId)
    if (!parent && !buried) return early('unknown-parent', `parent ${parentId} is unknown`, parentId)
    if (!parent) {
      if (arrival.route === 'quiet' && chain.knows(parentId) && this.#isNewFork(id))
        chain.reportDeepFork(id, height)
      return belowAnchor
    }
    const aheadMs = chain.replaying ? 0 : timeMs - host.now()
    if (aheadMs > 0)
      return (aheadMs > limits.futureMs ? stale : early)(
        'future-block',
        `the block is dated ${aheadMs} ms ahead`,
      )
    const verdict = link(engine, parent, wire)
    return verdict.ok && this.notes.turns.exceeds(verdict.turn, arrival) ? turnUsed : verdict
  }

  #insert(
    item: BlockItem<T>,
    { value: entry, turn }: Accepted<Entry<T>>,
    { from }: Arrival,
    blobs: ReadonlyMap<Id, Item<T, 'blob'>>,
  ): Refusal | undefined {
    const { chain, emit, tell } = this.#context
    if (chain.get(entry.header.id)) return alreadyKnown
    const parent = chain.tree.open(entry.header.parent)
    if (!parent) {
      if (this.#isNewFork(entry.header.id)) chain.conflict(entry, item.bytes)
      return belowAnchor
    }
    this.notes.turns.count(turn)
    tell({ kind: 'block', entry })
    const block = chain.add(parent, entry, item, from)
    emit({ kind: 'block', entry, bytes: item.bytes, turn })
    this.#supply(block, blobs)
    return undefined
  }

  /** Lets a block advance, with its blob from `blobs` or from a peer. */
  #supply(block: Block<T> | undefined, blobs: ReadonlyMap<Id, Item<T, 'blob'>>): void {
    if (!block || block.data.executed) return
    const { chain } = this.#context
    const { payload } = block.entry
    if (typeof payload !== 'string' || block.data.blob) {
      chain.advance(block)
      return
    }
    const blob = blobs.get(payload)
    if (blob) this.#blobs.keep(blob)
    this.#blobs.fetch(payload, block, block.data.from, (fetched) => {
      block.data.blob = fetched
      chain.advance(block)
    })
  }

  #isNewFork(id: Id): boolean {
    const known = this.#deepForks.get(id)
    this.#deepForks.set(id, true)
    return !known
  }

  #conclude(item: Item<T>, arrival: Arrival, refusal?: Refusal): void {
    const { from, route, relay } = arrival
    relay?.(!refusal ? 'accept' : refusal.kind === 'invalid' ? 'reject' : 'ignore')
    if (!refusal && route === 'forward') sendToNeighbours(this.#context, frameOf(item), from)
    if (refusal?.kind === 'invalid') this.#context.emit({ kind: 'refused', refusal, from })
    if (refusal?.kind === 'early') this.#park(item, arrival, refusal)
  }

  #park(item: Item<T>, { from, route, sinceMs }: Arrival, refusal: Refusal): void {
    const { chain, host } = this.#context
    const nowMs = host.now()
    // A block that has left memory will not come again, and one in memory is not what is missing.
    const needs = refusal.needs && !chain.get(refusal.needs) ? refusal.needs : undefined
    if (needs && chain.knows(needs)) return
    const dueMs =
      isKind(item, 'block') && item.wire.header.timeMs > nowMs
        ? item.wire.header.timeMs
        : nowMs + paceMs(this.#context, 20, 50, 500)
    this.parking.add({ item, from, needs, sinceMs: sinceMs ?? nowMs, retryAtMs: needs ? never : dueMs })
    if (needs && from !== undefined && route !== 'quiet') this.#sync.seek({ peer: from, target: needs })
  }
}
