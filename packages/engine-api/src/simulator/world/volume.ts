import { digestId, equalBytes, type Id, Recent } from '../../basics/index.js'

/** Keeps bytes outside memory, such as in a file, for as long as the simulation is in use. */
export interface Archive {
  /** Takes bytes, and returns the way to get them back. */
  keep(bytes: Uint8Array): () => Uint8Array
}

/** A chain record. Disks that are given the same bytes at about the same time share one. */
export interface StoredRecord {
  readonly key: string
  content: Uint8Array | (() => Uint8Array)
  digest?: Id
}

/** Tells a record's bytes from any others. */
export function digestOf(record: StoredRecord): Id {
  const { content } = record
  record.digest ??= digestId(typeof content === 'function' ? content() : content)
  return record.digest
}

/** The way to a record in the archive would take about as much memory as one of this length. */
const smallRecordBytes = 256
/** A run that stores no more than this never needs the archive. */
const residentBytes = 2 ** 20

/** The storage under all the disks of a network. With an archive, only its newest records stay in memory. */
export class Volume {
  readonly #archive: Archive | undefined
  readonly #slots = new Map<string, number>()
  /** By key, the record that was written last. */
  readonly #latest = new Recent<string, StoredRecord>(Number.POSITIVE_INFINITY)
  /** Records that may go to the archive, oldest first. */
  readonly #resident = new Map<StoredRecord, Uint8Array>()
  /** Disks that read one record in turn get one copy. */
  readonly #fetched = new Recent<StoredRecord, Uint8Array>(4)
  #bytes = 0

  constructor(archive?: Archive) {
    this.#archive = archive
  }

  /** A small number for a key under which some disk has stored a record. */
  slotOf(key: string): number | undefined {
    return this.#slots.get(key)
  }

  store(key: string, bytes: Uint8Array): StoredRecord {
    const latest = this.#latest.get(key)
    if (latest && typeof latest.content !== 'function' && equalBytes(latest.content, bytes)) return latest
    const record = { key: latest?.key ?? key, content: bytes, digest: undefined }
    this.#latest.set(key, record)
    if (!this.#slots.has(key)) this.#slots.set(key, this.#slots.size)
    if (this.#archive && bytes.length > smallRecordBytes) {
      this.#resident.set(record, bytes)
      this.#bytes += bytes.length
    }
    return record
  }

  read(record: StoredRecord): Uint8Array {
    const { content } = record
    return typeof content === 'function' ? this.#fetched.remember(record, content) : content
  }

  /** Moves old records to the archive. No node calls this, so none is blamed if the archive fails. */
  age(): void {
    this.#latest.age()
    for (const [record, bytes] of this.#resident) {
      if (!this.#archive || this.#bytes <= residentBytes) return
      digestOf(record)
      record.content = this.#archive.keep(bytes)
      this.#resident.delete(record)
      this.#bytes -= bytes.length
    }
  }
}
