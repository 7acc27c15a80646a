import { present } from '../../basics/index.js'

/** Takes the items that were scheduled for it. One recipient serves many events, so none needs a closure. */
export interface Recipient<I> {
  take(item: I): void
}

const caller: Recipient<() => void> = { take: (action) => action() }

/** The virtual clock. Events run in order of their millisecond, and within it in order of scheduling. */
export class Timeline {
  /** Milliseconds since genesis. */
  nowMs = 0
  /** Each holds recipients and their items in turn. */
  readonly #buckets = new Map<number, unknown[]>()
  /** The times of the buckets, latest first. */
  readonly #times: number[] = []

  schedule<I>(atMs: number, recipient: Recipient<I>, item: I): void {
    const bucket = this.#buckets.get(atMs)
    if (bucket) {
      bucket.push(recipient, item)
      return
    }
    this.#buckets.set(atMs, [recipient, item])
    let low = 0
    for (let high = this.#times.length; low < high; ) {
      const middle = (low + high) >> 1
      if ((this.#times[middle] as number) > atMs) low = middle + 1
      else high = middle
    }
    this.#times.splice(low, 0, atMs)
  }

  after(delayMs: number, action: () => void): void {
    this.schedule(this.nowMs + delayMs, caller, action)
  }

  every(periodMs: number, action: () => void): void {
    this.after(periodMs, () => {
      action()
      this.every(periodMs, action)
    })
  }

  /** Runs every event up to and including `untilMs`. */
  advance(untilMs: number): void {
    while ((this.#times.at(-1) ?? Number.POSITIVE_INFINITY) <= untilMs) {
      this.nowMs = present(this.#times.pop())
      const bucket = present(this.#buckets.get(this.nowMs))
      this.#buckets.delete(this.nowMs)
      for (let index = 0; index < bucket.length; index += 2) {
        const recipient = bucket[index] as Recipient<unknown>
        recipient.take(bucket[index + 1])
      }
    }
    this.nowMs = untilMs
  }
}
