import { closeSync, fdatasync, fstatSync, readFileSync, writeFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { QuorateError } from '../basics/index.js'
import type { Changes } from '../node/host.js'
import { createExclusive, openLocked, replaceLocked } from './file.js'
import {
  type Contents,
  decodeJournal,
  emptyJournal,
  encodeChanges,
  encodeJournal,
  type JournalIdentity,
} from './format.js'

const maxJournalBytes = 1 << 30
/** A journal is rewritten once it is this much longer than four times its last compacted length. */
const slackBytes = 1 << 20
const syncData = promisify(fdatasync)

/** An open signing journal. No other process can open it until it is closed or this one ends. */
export interface Journal {
  readonly identity: JournalIdentity
  /** The records as of the last completed `append`. */
  readonly records: ReadonlyMap<string, Uint8Array>
  /** Makes all of the changes durable or none, one call at a time. After a failure, it refuses more. */
  append(changes: Changes): Promise<void>
  /** Releases the lock. Call it with no `append` outstanding. */
  close(): void
}

class OpenJournal implements Journal {
  readonly identity: JournalIdentity
  readonly records: Map<string, Uint8Array>
  readonly #path: string
  readonly #seal: Uint8Array
  #descriptor: number
  #length: number
  #torn: boolean
  #compactAt = slackBytes
  #state: 'ready' | 'busy or failed' | 'closed' = 'ready'

  constructor(path: string, descriptor: number, contents: Contents, torn: boolean) {
    this.identity = contents.identity
    this.records = contents.records
    this.#path = path
    this.#seal = contents.seal
    this.#descriptor = descriptor
    this.#length = contents.length
    this.#torn = torn
  }

  async append(changes: Changes): Promise<void> {
    if (this.#state !== 'ready') {
      throw new QuorateError('journal-unavailable', `the signing journal ${this.#path} is ${this.#state}`)
    }
    this.#state = 'busy or failed'
    if (this.#torn || this.#length > this.#compactAt) this.#compact()
    const frame = encodeChanges(this.#seal, changes)
    writeFileSync(this.#descriptor, frame)
    await syncData(this.#descriptor)
    this.#length += frame.length
    for (const [key, value] of changes) {
      if (value) this.records.set(key, value)
      else this.records.delete(key)
    }
    if (this.#state === 'busy or failed') this.#state = 'ready'
  }

  close(): void {
    if (this.#state !== 'closed') closeSync(this.#descriptor)
    this.#state = 'closed'
  }

  #compact(): void {
    const bytes = encodeJournal(this.identity, this.records, this.#seal)
    const descriptor = replaceLocked(this.#path, bytes)
    closeSync(this.#descriptor)
    this.#descriptor = descriptor
    this.#length = bytes.length
    this.#torn = false
    this.#compactAt = slackBytes + 4 * bytes.length
  }
}

/** Creates an empty journal with mode 0600, for a key that has never signed. Never replaces a file. */
export function createJournal(path: string, identity: JournalIdentity): void {
  try {
    createExclusive(path, emptyJournal(identity))
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'EEXIST') throw cause
    throw new QuorateError('journal-exists', `${path} exists, and a signing journal is never replaced`, {
      cause,
    })
  }
}

function checkIdentity(path: string, found: JournalIdentity, expected: Partial<JournalIdentity>): void {
  for (const part of ['network', 'signer'] as const) {
    if (expected[part] === undefined || expected[part] === found[part]) continue
    throw new QuorateError(
      `journal-other-${part}`,
      `the signing journal ${path} belongs to ${part} ${found[part]}, not ${expected[part]}`,
    )
  }
}

/**
 * Opens and locks an existing journal, and changes none of its bytes. A torn last write is left out;
 * any other damage is refused, and so is an identity other than `expected`.
 */
export function openJournal(path: string, expected: Partial<JournalIdentity> = {}): Journal {
  const descriptor = openLocked(path)
  try {
    if (fstatSync(descriptor).size > maxJournalBytes) {
      throw new QuorateError('not-a-journal', `${path} is larger than a signing journal can be`)
    }
    const file = readFileSync(descriptor)
    const contents = decodeJournal(file, path)
    checkIdentity(path, contents.identity, expected)
    return new OpenJournal(path, descriptor, contents, contents.length < file.length)
  } catch (error) {
    closeSync(descriptor)
    throw error
  }
}
