import type { Id } from '../basics/index.js'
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

/** Holds orphans and early messages, unverified and within limits. */
export class Parking<T extends Types> {
  readonly #limits: Limits
  readonly #parked = new Map<Id, Parked<T>>()
  readonly #byPeer = new Map<Peer | undefined, Set<Parked<T>>>()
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
    this.#byPeer.set(parked.from, (this.#byPeer.get(parked.from) ?? new Set()).add(parked))
    this.#bytes += parked.item.bytes.length
    this.dueMs = Math.min(this.dueMs, parked.retryAtMs, parked.sinceMs + patienceMs)
    while (this.#parked.size > this.#limits.parkedMessages || this.#bytes > this.#limits.parkedBytes) {
      // A flood pushes out its own sender's messages before anyone else's.
      const [oldest] = [...this.#byPeer.values()].reduce((most, held) =>
        held.size > most.size ? held : most,
      )
      if (oldest) this.#remove(oldest)
    }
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

  #remove(parked: Parked<T>): void {
    this.#parked.delete(keyOf(parked.item))
    this.#bytes -= parked.item.bytes.length
    const held = this.#byPeer.get(parked.from)
    held?.delete(parked)
    if (held?.size === 0) this.#byPeer.delete(parked.from)
  }
}
