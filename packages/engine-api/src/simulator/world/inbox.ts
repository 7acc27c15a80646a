import type { Recipient, Timeline } from './timeline.js'

/**
 * Gathers what reaches one node at about the same time, and hands it over together. In a large network most
 * of a delivery's cost is bringing that node's memory into the processor's cache, which this does once.
 */
export class Inbox<I> implements Recipient<number> {
  readonly #timeline: Timeline
  readonly #recipient: Recipient<I>
  readonly #grainMs: number
  readonly #waiting = new Map<number, I[]>()

  constructor(timeline: Timeline, recipient: Recipient<I>, grainMs: number) {
    this.#timeline = timeline
    this.#recipient = recipient
    this.#grainMs = grainMs
  }

  /** Delivers at the nearest multiple of the grain. */
  post(atMs: number, item: I): void {
    if (this.#grainMs === 1) {
      this.#timeline.schedule(atMs, this.#recipient, item)
      return
    }
    const dueMs = Math.max(this.#timeline.nowMs + 1, Math.round(atMs / this.#grainMs) * this.#grainMs)
    if (this.#waiting.get(dueMs)?.push(item)) return
    this.#waiting.set(dueMs, [item])
    this.#timeline.schedule(dueMs, this, dueMs)
  }

  take(dueMs: number): void {
    const items = this.#waiting.get(dueMs) ?? []
    this.#waiting.delete(dueMs)
    for (const item of items) this.#recipient.take(item)
  }
}
