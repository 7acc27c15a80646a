import { setTimeout as sleep } from 'node:timers/promises'
import { type Changes, equalBytes, present, QuorateError } from '@quorate/engine-api'
import { type Journal, type JournalIdentity, openJournal } from '@quorate/engine-api/journal'
import { fileError } from '../cli/files.js'

const retryMs = 250

function sameRecords(left: Journal['records'], right: Journal['records']): boolean {
  return (
    left.size === right.size &&
    [...left].every(([key, value]) => right.has(key) && equalBytes(value, present(right.get(key))))
  )
}

/** A node's journal, which it can lend to the operator's offline commands and take back. */
export class SigningJournal {
  readonly #path: string
  #journal: Journal
  #released = false

  constructor(path: string, identity: JournalIdentity) {
    this.#path = path
    try {
      this.#journal = openJournal(path, identity)
    } catch (error) {
      if (!(error instanceof QuorateError && error.code === 'journal-missing'))
        throw fileError('open', path, error)
      throw new QuorateError(
        error.code,
        `${error.message}. Bring it from where this key last ran; for a key that has never signed, quorate init --join creates one`,
      )
    }
  }

  get records(): Journal['records'] {
    return this.#journal.records
  }

  append(changes: Changes): Promise<void> {
    return this.#journal.append(changes)
  }

  release(): void {
    this.#journal.close()
    this.#released = true
  }

  /** Waits for the lock. A journal that changed meanwhile shows that another node has this key. */
  async retake(signal: AbortSignal): Promise<void> {
    const before = this.#journal
    while (this.#released) {
      try {
        this.#journal = openJournal(this.#path, before.identity)
        this.#released = false
      } catch (error) {
        if ((error as QuorateError).code !== 'journal-locked') throw error
        await sleep(retryMs, undefined, { signal })
      }
    }
    if (!sameRecords(before.records, this.records)) {
      throw new QuorateError(
        'journal-changed',
        `another node signed with ${this.#path} while it was released`,
      )
    }
  }
}
