import type { Random } from '../../basics/index.js'
import { assert } from '../../basics/index.js'
import type { Changes, Write } from '../../node/host.js'

function commit(records: Map<string, Uint8Array>, changes: Changes): void {
  for (const [key, value] of changes) {
    if (value) records.set(key, value)
    else records.delete(key)
  }
}

/** What survives a node's crash. */
export class Disk {
  readonly chain: Map<string, Uint8Array>
  readonly journal: Map<string, Uint8Array>
  #open: Write | undefined

  /** An empty disk, or a copy of what `original` has synced. */
  constructor(original?: Disk) {
    this.chain = new Map(original?.chain)
    this.journal = new Map(original?.journal)
  }

  begin(write: Write): void {
    assert(!this.#open, 'a node has one write open at a time')
    this.#open = write
  }

  sync(): void {
    this.#close(2)
  }

  /** Keeps none of the open write, its chain part alone, or all of it. */
  losePower(random: Random): void {
    this.#close(random(3))
  }

  #close(parts: number): void {
    if (this.#open && parts >= 1) commit(this.chain, this.#open.chain)
    if (this.#open && parts >= 2) commit(this.journal, this.#open.journal)
    this.#open = undefined
  }
}
