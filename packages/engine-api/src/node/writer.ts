import type { Types } from '../chain/model.js'
import type { Host } from './host.js'

interface Batch {
  readonly chain: Map<string, Uint8Array | null>
  readonly journal: Map<string, Uint8Array | null>
  readonly afterwards: (() => void)[]
}

const emptyBatch = (): Batch => ({ chain: new Map(), journal: new Map(), afterwards: [] })

/** Gathers changes into one write at a time, and holds back whatever must wait for them. */
export class Writer<T extends Types> {
  readonly #host: Host<T>
  readonly #enter: (work: () => void) => void
  #next = emptyBatch()
  #open: Batch | undefined
  #unreleased: (() => void)[] = []

  /** `enter` runs work as a call into the node. */
  constructor(host: Host<T>, enter: (work: () => void) => void) {
    this.#host = host
    this.#enter = enter
  }

  /** Reads a chain record, written or not. */
  read(key: string): Uint8Array | undefined {
    const changes = this.#next.chain.has(key) ? this.#next.chain : this.#open?.chain
    return changes?.has(key) ? (changes.get(key) ?? undefined) : this.#host.read(key)
  }

  putChain(key: string, value: Uint8Array | null): void {
    this.#next.chain.set(key, value)
  }

  putJournal(key: string, value: Uint8Array | null): void {
    this.#next.journal.set(key, value)
  }

  /** Acts once the changes so far, of which there must be some, are durable. */
  afterWrite(action: () => void): void {
    this.#next.afterwards.push(action)
  }

  /** Acts, in order, once every journal change up to the next `release` is durable. */
  afterJournal(action: () => void): void {
    this.#unreleased.push(action)
  }

  /** Carries out or schedules the actions of `afterJournal`. False if there were none. */
  release(): boolean {
    if (this.#unreleased.length === 0) return false
    const actions = this.#unreleased
    this.#unreleased = []
    const batch = this.#next.journal.size > 0 ? this.#next : this.#open
    for (const action of actions) {
      if (batch?.journal.size) batch.afterwards.push(action)
      else action()
    }
    return true
  }

  flush(): void {
    if (this.#open || this.#next.chain.size + this.#next.journal.size === 0) return
    const batch = this.#next
    this.#open = batch
    this.#next = emptyBatch()
    this.#host.write({ chain: batch.chain, journal: batch.journal }, () =>
      this.#enter(() => {
        this.#open = undefined
        for (const action of batch.afterwards) action()
      }),
    )
  }
}
