import { type Id, present } from '../basics/index.js'
import type { Types } from '../chain/model.js'
import { type Item, keyOf } from './codec.js'
import type { Peer } from './host.js'
import { type Limits, never, patienceMs } from './limits.js'

/** A message that could not be judged when it came. */
export interface Parked<T extends Types> {
  readonly item: Item<T>
  readonly from?: Peer
  readonly sinceMs: number
  /** The block that it waits for. Without one it waits for the head to move, or for `retryAtMs`. */
  readonly needs?: Id
  readonly retryAtMs: number
}

/** What one peer has parked, oldest first. */
interface Share<T extends Types> {
  readonly parked: Set<Parked<T>>
  bytes: number
}

/** Holds orphans and early messages, unverified and within limits. */
export class Parking<T extends Types> {
  readonly #limits: Limits
  readonly #parked = new Map<Id, Parked<T>>()
  readonly #byPeer = new Map<Peer | undefined, Share<T>>()
  #bytes = 0
  dueMs = never

  constructor(limits: Limits) {
    this.#limits = limits
  }

  get size(): number {
    return this.#parked.size
  }

  add(parked: Parked<T>): void {
    if (this.#parked.has(keyOf(parked.item))) return
    this.#parked.set(keyOf(parked.item), parked)
    const own = this.#byPeer.get(parked.from) ?? { parked: new Set(), bytes: 0 }
    this.#byPeer.set(parked.from, own)
    own.parked.add(parked)
    own.bytes += parked.item.bytes.length
    this.#bytes += parked.item.bytes.length
    this.dueMs = Math.min(this.dueMs, parked.retryAtMs, parked.sinceMs + patienceMs)
    while (this.#parked.size > this.#limits.parkedMessages) this.#evict(({ parked }) => parked.size)
    while (this.#bytes > this.#limits.parkedBytes) this.#evict(({ bytes }) => bytes)
  }

  /** Removes and returns the messages that are due or `ready`, and drops those that waited too long. */
  take(nowMs: number, ready: (parked: Parked<T>) => boolean): Parked<T>[] {
    const taken: Parked<T>[] = []
    this.dueMs = never
    for (const parked of this.#parked.values()) {
      const expiresAtMs = parked.sinceMs + patienceMs
      if (nowMs >= expiresAtMs) this.#remove(parked)
      else if (nowMs >= parked.retryAtMs || ready(parked)) taken.push(parked)
      else this.dueMs = Math.min(this.dueMs, parked.retryAtMs, expiresAtMs)
    }
    for (const parked of taken) this.#remove(parked)
    return taken
  }

  /** A flood pushes out its own sender's messages before anyone else's. */
  #evict(measure: (share: Share<T>) => number): void {
    const shares = [...this.#byPeer.values()]
    const [oldest] = shares.reduce((most, share) => (measure(share) > measure(most) ? share : most)).parked
    this.#remove(present(oldest))
  }

  #remove(parked: Parked<T>): void {
    const share = present(this.#byPeer.get(parked.from))
    this.#parked.delete(keyOf(parked.item))
    this.#bytes -= parked.item.bytes.length
    share.bytes -= parked.item.bytes.length
    share.parked.delete(parked)
    if (share.parked.size === 0) this.#byPeer.delete(parked.from)
    if (this.#parked.size === 0) this.dueMs = never
  }
}
