import type { Host, NodeEvent, Peer, Types, Write } from '@quorate/engine-api'
import { QuorateError } from '@quorate/engine-api/basics'
import type { SigningJournal } from './signing-journal.js'
import type { Store } from './store.js'
import type { Transport } from './transport/transport.js'

/** Timers run on a clock that the wall clock can jump away from, so a long wait is taken in steps. */
const maxSleepMs = 1000

export interface HostParts {
  readonly transport: Pick<Transport, 'broadcast' | 'send'>
  readonly store: Store
  /** Absent on a node that only follows. */
  readonly journal?: SigningJournal
  tick(): void
  emit(event: NodeEvent<Types>): void
  /** Told of the first failure, after which the node is never called again. */
  fail(error: unknown): void
}

function writeFailure(what: string): (cause: Error) => never {
  return (cause) => {
    const message = `cannot write the ${what}: ${cause.message}. Nothing unsaved was sent; start the node again once the disk has room`
    throw new QuorateError('write-failed', message, { cause })
  }
}

/** The real clock, network and disk under a node. */
export class ProcessHost implements Host<Types> {
  readonly #parts: HostParts
  #stopped = false
  #timer: NodeJS.Timeout | undefined
  #immediate: NodeJS.Immediate | undefined
  #writing: Promise<void> = Promise.resolve()
  #holding: Promise<void> = Promise.resolve()
  #retaking: AbortController | undefined

  constructor(parts: HostParts) {
    this.#parts = parts
  }

  get stopped(): boolean {
    return this.#stopped
  }

  /** Calls into the node. One that has thrown may be half way through a change, so it is not trusted again. */
  enter(call: () => void): void {
    if (this.stopped) return
    try {
      call()
    } catch (error) {
      this.fail(error)
    }
  }

  fail(error: unknown): void {
    if (this.stopped) return
    this.#halt()
    this.#parts.fail(error)
  }

  /** Calls the node no more, and waits for the write that is open. */
  async stop(): Promise<void> {
    this.#halt()
    await Promise.all([this.#writing, this.#holding])
  }

  now(): number {
    return Date.now()
  }

  wakeAt(timeMs: number): void {
    this.#clearTimer()
    const waitMs = timeMs - Date.now()
    if (waitMs > 0) this.#timer = setTimeout(() => this.wakeAt(timeMs), Math.min(waitMs, maxSleepMs))
    else this.#immediate = setImmediate(() => this.enter(this.#parts.tick))
  }

  broadcast(bytes: Uint8Array): void {
    this.#parts.transport.broadcast(bytes)
  }

  send(peer: Peer, bytes: Uint8Array): void {
    this.#parts.transport.send(peer, bytes)
  }

  read(key: string): Uint8Array | undefined {
    return this.#parts.store.read(key)
  }

  write(write: Write, confirm: () => void): void {
    this.#writing = this.#persist(write).then(
      () => this.enter(confirm),
      (error: unknown) => this.fail(error),
    )
  }

  holdJournal(held: boolean, confirm: () => void): void {
    // A newer request makes it pointless to wait for the lock.
    this.#retaking?.abort()
    this.#retaking = new AbortController()
    const { signal } = this.#retaking
    const { journal } = this.#parts
    this.#holding = this.#holding
      .then(() => (held ? journal?.retake(signal) : journal?.release()))
      .then(
        () => this.enter(confirm),
        (error: Error) => (error.name === 'AbortError' ? undefined : this.fail(error)),
      )
  }

  emit(event: NodeEvent<Types>): void {
    this.#parts.emit(event)
  }

  async #persist({ chain, journal }: Write): Promise<void> {
    if (chain.size > 0) await this.#parts.store.write(chain).catch(writeFailure('chain'))
    // What a follower's replica saves protects no signature, and the chain tells it the rest.
    if (journal.size > 0) await this.#parts.journal?.append(journal).catch(writeFailure('signing journal'))
  }

  #clearTimer(): void {
    clearTimeout(this.#timer)
    clearImmediate(this.#immediate)
  }

  #halt(): void {
    this.#stopped = true
    this.#retaking?.abort()
    this.#clearTimer()
  }
}
