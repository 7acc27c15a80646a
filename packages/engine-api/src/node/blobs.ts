import { type Id, Recent } from '../basics/index.js'
import type { Types } from '../chain/model.js'
import { frameOf, type Item } from './codec.js'
import { type Context, paceMs } from './context.js'
import type { Peer } from './host.js'
import { never, patienceMs } from './limits.js'
import { encodeFrame } from './messages.js'

type Blob<T extends Types> = Item<T, 'blob'>

interface Want<T extends Types> {
  readonly untilMs: number
  /** Asked first. After that the neighbours take turns. */
  readonly likely?: Peer
  /** By the block or request that waits, so that asking again adds nothing. */
  readonly uses: Map<object, (blob: Blob<T>) => void>
  /** Peers that asked while this node was still waiting itself. */
  readonly askers: Set<Peer>
  asked: number
  askAtMs: number
}

/** Blobs kept for peers although no block holds them yet. Those of blocks are served by sync. */
const recentBlobs = 16
const maxWants = 1024

/** Fetches and serves blobs. One that nobody asked for is dropped. */
export class Blobs<T extends Types> {
  readonly #context: Context<T>
  readonly #held = new Recent<Id, Blob<T>>(recentBlobs)
  readonly #wants = new Map<Id, Want<T>>()
  dueMs = never

  constructor(context: Context<T>) {
    this.#context = context
  }

  get wanted(): number {
    return this.#wants.size
  }

  get(id: Id): Blob<T> | undefined {
    return this.#held.get(id)
  }

  /** Calls `use` with the blob, at once or when it comes. Gives up after a while. */
  fetch(id: Id, waiter: object, likely: Peer | undefined, use: (blob: Blob<T>) => void): void {
    const blob = this.#held.get(id)
    const want = this.#wants.get(id)
    if (blob) use(blob)
    else if (want) want.uses.set(waiter, use)
    else if (this.#wants.size < maxWants) {
      const nowMs = this.#context.host.now()
      this.#wants.set(id, {
        untilMs: nowMs + patienceMs,
        likely,
        uses: new Map([[waiter, use]]),
        askers: new Set(),
        asked: 0,
        askAtMs: nowMs,
      })
      this.dueMs = nowMs
    }
  }

  /** Takes a peer's blob if it is wanted. */
  receive(blob: Blob<T>): void {
    if (this.#wants.has(blob.wire.id)) this.keep(blob)
  }

  keep(blob: Blob<T>): void {
    const want = this.#wants.get(blob.wire.id)
    this.#wants.delete(blob.wire.id)
    this.#held.set(blob.wire.id, blob)
    if (this.#wants.size === 0) this.dueMs = never
    for (const peer of want?.askers ?? []) this.#context.host.send(peer, frameOf(blob))
    for (const use of want?.uses.values() ?? []) use(blob)
  }

  serve(peer: Peer, id: Id): void {
    const blob = this.#held.get(id)
    if (blob) this.#context.host.send(peer, frameOf(blob))
    else this.#wants.get(id)?.askers.add(peer)
  }

  tick(nowMs: number): void {
    this.dueMs = never
    for (const [id, want] of this.#wants) {
      if (nowMs >= want.untilMs) {
        this.#wants.delete(id)
        continue
      }
      if (nowMs >= want.askAtMs) this.#ask(id, want, nowMs)
      this.dueMs = Math.min(this.dueMs, want.askAtMs)
    }
  }

  #ask(id: Id, want: Want<T>, nowMs: number): void {
    const { host, neighbours, chain } = this.#context
    const peers = [...neighbours]
    const peer =
      (want.asked === 0 ? want.likely : undefined) ?? peers[(chain.tip.depth + want.asked) % peers.length]
    want.asked++
    want.askAtMs = nowMs + paceMs(this.#context, 20, 100, 1000) * Math.ceil(want.asked / 4)
    if (peer !== undefined) host.send(peer, encodeFrame({ kind: 'get-blob', id }))
  }
}
