import { assert, digestId, type Id, type Random } from '../../basics/index.js'
import type { Write } from '../../node/host.js'
import { digestOf, type StoredRecord, type Volume } from './volume.js'

/** What survives a node's crash. */
export class Disk {
  readonly journal: Map<string, Uint8Array>
  /** By the volume's slot for their key, which takes far less room than a map on every disk. */
  readonly #chain: (StoredRecord | undefined)[]
  readonly #volume: Volume
  #open: Write | undefined

  /** An empty disk, or a copy of what `original` has synced. */
  constructor(volume: Volume, original?: Disk) {
    this.#volume = volume
    this.#chain = original ? [...original.#chain] : []
    this.journal = new Map(original?.journal)
  }

  /** Reads a chain record. */
  read(key: string): Uint8Array | undefined {
    const slot = this.#volume.slotOf(key)
    const record = slot === undefined ? undefined : this.#chain[slot]
    return record && this.#volume.read(record)
  }

  /** Equal for disks that hold the same chain records under the keys that count. */
  fingerprint(counts: (key: string) => boolean): Id {
    const lines = this.#chain.flatMap((record) =>
      record && counts(record.key) ? `${record.key} ${digestOf(record)}` : [],
    )
    return digestId(new TextEncoder().encode(lines.join()))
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
    const write = this.#open
    this.#open = undefined
    if (!write || parts === 0) return
    for (const [key, bytes] of write.chain) {
      const record = bytes && this.#volume.store(key, bytes)
      const slot = this.#volume.slotOf(key)
      if (slot !== undefined) this.#chain[slot] = record ?? undefined
    }
    if (parts === 1) return
    for (const [key, bytes] of write.journal) {
      if (bytes) this.journal.set(key, bytes)
      else this.journal.delete(key)
    }
  }
}
