import { setImmediate as nextTurn } from 'node:timers/promises'

/** How long calls may keep the thread before the node's timers and peers have it again. */
const sliceMs = 10

/** Runs calls in their order and in slices, because they share one thread with consensus. */
export class CallQueue {
  readonly #now: () => number
  #last: Promise<void> = Promise.resolve()
  #workedMs = 0

  constructor(now: () => number) {
    this.#now = now
  }

  /** A call that returns a promise is not waited for by those behind it. */
  run<V>(call: () => V | Promise<V>): Promise<V> {
    return new Promise((resolve, reject) => {
      this.#last = this.#last.then(() => this.#inSlice(() => resolve(call()))).catch(reject)
    })
  }

  async #inSlice(work: () => void): Promise<void> {
    if (this.#workedMs >= sliceMs) {
      await nextTurn()
      this.#workedMs = 0
    }
    const startMs = this.#now()
    try {
      work()
    } finally {
      this.#workedMs += this.#now() - startMs
    }
  }
}
