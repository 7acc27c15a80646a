import { type Id, Recent } from '../basics/index.js'
import type { Types } from '../chain/model.js'
import type { Effect, Input, Replica } from '../replica.js'
import type { Blobs } from './blobs.js'
import { frameOf, type Item, isKind, keyOf } from './codec.js'
import { type Context, sendToNeighbours } from './context.js'
import type { Peer } from './host.js'
import type { Intake } from './intake.js'
import type { SigningJournal } from './journal.js'
import { never } from './limits.js'
import type { Payloads } from './payloads.js'
import type { Writer } from './writer.js'

export interface DriverParts<T extends Types> {
  readonly replica: Replica<T>
  readonly journal: SigningJournal
  readonly writer: Writer<T>
  readonly intake: Intake<T>
  readonly blobs: Blobs<T>
  readonly payloads: Payloads<T>
  /** Runs work as a call into the node. */
  enter(work: () => void): void
}

/** Steps a replica and carries out its effects, so that nothing is sent before it is safely recorded. */
export class Driver<T extends Types> {
  readonly #context: Context<T>
  readonly #parts: DriverParts<T>
  readonly #sent = new Recent<Id, true>(1024)
  #journalRequests = 0
  dueMs = never

  constructor(context: Context<T>, parts: DriverParts<T>) {
    this.#context = context
    this.#parts = parts
  }

  step(input: Input<T>, nowMs: number): void {
    const { effects, wakeAtMs = never } = this.#parts.replica.step(input, this.#context.chain, nowMs)
    // A replica that asked a wake for the present would otherwise keep the clock from ever moving.
    this.dueMs = input.kind === 'wake' ? Math.max(wakeAtMs, nowMs + 1) : wakeAtMs
    if (effects.length === 0) return
    const unsaved = !this.#parts.journal.held && effects.some(({ kind }) => kind === 'save')
    for (const effect of effects) if (!unsaved || effect.kind !== 'send') this.#perform(effect)
  }

  /** Sends the journal's messages again, to this node after a restart or to a peer that has just connected. */
  resend(peer?: Peer): void {
    const { journal, writer, intake } = this.#parts
    for (const { bytes } of journal.sent) {
      if (peer !== undefined) {
        writer.afterJournal(() => this.#context.host.send(peer, frameOf({ bytes })))
        continue
      }
      const item = this.#read(bytes)
      if (!item) continue
      this.#sent.set(keyOf(item), true)
      sendToNeighbours(this.#context, frameOf(item))
      intake.receive(item, { route: 'quiet' })
    }
  }

  #perform(effect: Effect): void {
    const { chain, emit } = this.#context
    const { journal, writer, payloads } = this.#parts
    switch (effect.kind) {
      case 'save': {
        const code = journal.save(effect.key, effect.value)
        if (code) emit({ kind: 'report', code, detail: `record ${effect.key} was not saved` })
        break
      }
      case 'send':
      case 'import': {
        const item = this.#read(effect.bytes)
        if (!item) break
        const duty = effect.kind === 'send' ? effect.duty : undefined
        const code = duty && journal.sign({ duty, bytes: effect.bytes })
        if (code)
          emit({ kind: 'report', code, detail: `withheld ${duty?.lane} at ${duty?.position.join('.')}` })
        // Even this node must not act on a signature, and so pass it on, before the journal holds it.
        else writer.afterJournal(() => this.#deliver(item, effect.kind === 'send'))
        break
      }
      case 'build':
        payloads.build(effect)
        break
      case 'validate':
        payloads.validate(effect)
        break
      case 'boost':
        chain.boost(effect.key, effect.block, effect.weight, effect.proof)
        break
      case 'journal':
        this.#holdJournal(effect.held)
        break
      default:
        emit(effect)
    }
  }

  #read(bytes: Uint8Array): Item<T> | undefined {
    const read = this.#context.codec.item(bytes)
    if (read.ok) return read.value
    this.#context.emit({ kind: 'refused', refusal: read })
    return undefined
  }

  #deliver(item: Item<T>, toPeers: boolean): void {
    const { chain, host } = this.#context
    const { intake, blobs } = this.#parts
    if (isKind(item, 'blob')) {
      blobs.keep(item)
      return
    }
    if (toPeers) {
      const repeat =
        this.#sent.get(keyOf(item)) ||
        (isKind(item, 'block') ? chain.get(item.wire.header.id) : intake.notes.hasSeen(keyOf(item)))
      this.#sent.set(keyOf(item), true)
      if (repeat) sendToNeighbours(this.#context, frameOf(item))
      else host.broadcast(frameOf(item))
    }
    intake.receive(item, { route: 'quiet' })
  }

  #holdJournal(held: boolean): void {
    const { journal, writer, enter } = this.#parts
    const { host, tell } = this.#context
    const request = ++this.#journalRequests
    if (!held) journal.held = false
    writer.afterJournal(() =>
      host.holdJournal(held, () =>
        enter(() => {
          if (request === this.#journalRequests) journal.held = held
          tell({ kind: 'journal', held })
        }),
      ),
    )
  }
}
