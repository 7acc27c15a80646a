import { type Id, present } from '../basics/index.js'
import type { Types } from '../chain/model.js'
import type { Block } from './block.js'
import { type Context, paceMs, sendToNeighbours } from './context.js'
import type { Peer } from './host.js'
import { never } from './limits.js'
import { encodeFrame, type Frame, maxFrameItems, type Point } from './messages.js'
import { bundleItems } from './store.js'

type Status = Extract<Frame, { kind: 'status' }>

/** A reason to ask a peer for blocks. */
interface Errand {
  readonly peer: Peer
  readonly target: Id
  /** Set if the peer said that `target` is its head. */
  readonly status?: Status
  /** The last block of the previous answer. */
  readonly after?: Point
}

const runBlocks = 512
/** An answer ends with the block that takes it past this size. */
const runBytes = 2 ** 20
/** How long one peer has the floor, whether it sends many runs or none. */
const turnMs = 3000
/** How long before a peer that has not answered is asked again. Its answer may be on a slow link. */
const reaskMs = 15_000
const maxErrands = 64
/** How long before the same head and weight of a peer are worth asking about again. */
const revisitMs = 20_000

/** Finds peers that are on another branch, fetches that branch in runs, and serves ours. One request at a time. */
export class Sync<T extends Types> {
  readonly #context: Context<T>
  readonly #errands = new Map<Peer, Errand>()
  /** Requests not yet answered. A late answer still counts, but the next errand does not wait for it. */
  readonly #asked = new Map<Peer, { readonly errand: Errand; readonly atMs: number }>()
  readonly #visited = new Map<Peer, { status: Status; atMs: number }>()
  #awaited: Peer | undefined
  #askAtMs = never
  #statusAtMs = 0

  constructor(context: Context<T>) {
    this.#context = context
  }

  get dueMs(): number {
    return Math.min(this.#askAtMs, this.#statusAtMs)
  }

  get errands(): number {
    return this.#errands.size
  }

  greet(peer: Peer): void {
    this.#context.host.send(peer, this.#status())
  }

  forget(peer: Peer): void {
    for (const byPeer of [this.#errands, this.#asked, this.#visited]) byPeer.delete(peer)
    if (this.#awaited === peer) this.#stopWaiting()
  }

  /** Asks a peer, in due course, for the branch that leads to a block. */
  seek(errand: Errand): void {
    if (this.#errands.size >= maxErrands && !this.#errands.has(errand.peer) && !errand.status) return
    // A branch that is half fetched is finished first, or a long one would start over with every status.
    if (this.#errands.get(errand.peer)?.after) return
    this.#errands.set(errand.peer, errand)
    if (this.#awaited === undefined) this.#askAtMs = 0
  }

  hear(peer: Peer, status: Status): void {
    const errand = { peer, target: status.head.id, status }
    if (this.#context.neighbours.has(peer) && this.#worthwhile(errand)) this.seek(errand)
  }

  serve(peer: Peer, { target, known }: Extract<Frame, { kind: 'get-blocks' }>): void {
    const { chain, store, host } = this.#context
    const tip = chain.tree.open(target) ?? chain.tip
    const last = tip.entry.header.height
    const items: Uint8Array[] = []
    const shared = known.find(({ height, id }) => chain.idAt(tip, height) === id)?.height ?? last
    let height = shared
    for (
      let size = 0;
      height < last && height - shared < runBlocks && size < runBytes && items.length < maxFrameItems / 2;
    ) {
      height++
      const buried = height <= chain.tree.anchor.entry.header.height
      for (const item of bundleItems(
        buried ? store.bundle(height) : chain.bundle(present(chain.tree.ancestor(tip, height))),
      )) {
        items.push(item)
        size += item.length
      }
    }
    host.send(peer, encodeFrame({ kind: 'blocks', more: height < last, items }))
  }

  /** Handles an answer if it was asked for. `take` imports it, and gives its last block if all were taken. */
  answer(peer: Peer, more: boolean, take: () => Point | undefined): void {
    const { errand } = this.#asked.get(peer) ?? {}
    if (!errand) return
    this.#asked.delete(peer)
    const after = take()
    const nowMs = this.#context.host.now()
    const rest = more && after && after.height > (errand.after?.height ?? -1n) && { ...errand, after }
    if (rest && this.#awaited === peer && nowMs < this.#askAtMs) {
      this.#ask(rest, nowMs)
      return
    }
    if (this.#awaited === peer) this.#stopWaiting()
    if (rest) this.seek(rest)
    else if (errand.status) this.#visited.set(peer, { status: errand.status, atMs: nowMs })
  }

  tick(nowMs: number): void {
    if (nowMs >= this.#statusAtMs) {
      this.#statusAtMs = nowMs + paceMs(this.#context, 2, 500, 10_000)
      sendToNeighbours(this.#context, this.#status())
    }
    if (nowMs < this.#askAtMs) return
    this.#awaited = undefined
    this.#askAtMs = never
    for (const errand of this.#errands.values()) {
      this.#errands.delete(errand.peer)
      const unanswered = this.#asked.get(errand.peer)
      if ((unanswered && nowMs < unanswered.atMs + reaskMs) || !this.#worthwhile(errand)) continue
      this.#awaited = errand.peer
      this.#askAtMs = nowMs + turnMs
      this.#ask(errand, nowMs)
      return
    }
  }

  #stopWaiting(): void {
    this.#awaited = undefined
    this.#askAtMs = 0
  }

  #worthwhile({ peer, target, status, after }: Errand): boolean {
    const { chain, host } = this.#context
    if (!status) return !chain.knows(target)
    // A head that is known but not ours is asked about too: the peer may have boosts or blobs that we lack.
    if (chain.idAt(chain.tip, status.head.height) === target) return false
    const last = this.#visited.get(peer)
    return (
      !!after ||
      !last ||
      last.status.head.id !== target ||
      last.status.weight !== status.weight ||
      host.now() >= last.atMs + revisitMs
    )
  }

  #ask(errand: Errand, nowMs: number): void {
    const { chain, host } = this.#context
    const { peer, target, after } = errand
    const known = this.#locator(chain.tip)
    if (after) {
      // The peer goes on from the first point that it shares, so on our own chain higher ones come first.
      const ours = chain.idAt(chain.tip, after.height) === after.id
      known.splice(ours ? known.findIndex(({ height }) => height <= after.height) : 0, 0, after)
    }
    this.#asked.delete(peer)
    this.#asked.set(peer, { errand, atMs: nowMs })
    for (const oldest of this.#asked.keys()) if (this.#asked.size > maxErrands) this.#asked.delete(oldest)
    host.send(peer, encodeFrame({ kind: 'get-blocks', target, known }))
  }

  /** Blocks of our chain, ever further apart, down to genesis. */
  #locator(tip: Block<T>): Point[] {
    const { chain, engine } = this.#context
    const points: Point[] = []
    for (
      let back = 0n;
      tip.entry.header.height - back > engine.genesis.header.height;
      back += 1n + back / 2n
    ) {
      const height = tip.entry.header.height - back
      points.push({ height, id: present(chain.idAt(tip, height)) })
    }
    return [...points, engine.genesis.header]
  }

  #status(): Uint8Array {
    const { entry, total } = this.#context.chain.tip
    return encodeFrame({ kind: 'status', head: entry.header, weight: total })
  }
}
