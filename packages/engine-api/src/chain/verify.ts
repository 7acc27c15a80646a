import { type Accepted, accept, type Id, invalid, type Refusal, type Verdict } from '../basics/index.js'
import type { ConsensusEngine, Wire } from '../engine.js'
import type { Application } from './application.js'
import { failedChecks } from './checks.js'
import { idsOf, Ledger, originOf, readTransactions } from './ledger.js'
import { link } from './link.js'
import type { Chain, Entry, Payload, Types } from './model.js'

/** What to check besides the engine's rules, and where to start. */
export interface VerifyOptions<T extends Types> {
  /** With one, payloads are checked too: blobs present, transactions current and once only, and its own rule. */
  readonly application?: Application
  /** A trusted entry to start after, instead of genesis. `application.genesis` must be the state after it. */
  readonly from?: Entry<T>
}

/** How far a chain holds. */
export interface ChainReport<T extends Types> {
  readonly valid: boolean
  /** The last block before any fault. */
  readonly head: Entry<T>
  /** Counted up to any fault. Transactions are counted only with an application. */
  readonly blocks: number
  readonly notes: number
  readonly transactions: number
  /** The first fault, with the index of its message. */
  readonly error?: { readonly index: number; readonly code: string; readonly detail: string }
}

type Progress<T extends Types> = Pick<ChainReport<T>, 'head' | 'blocks' | 'notes' | 'transactions'>

const batchChecks = 1024
const batchMessages = 128
/** How far back a note may name a block. A stored proof follows its block at once. */
const recentBlocks = 32
/** A boost's proof must pass `screen` however late it comes. */
const endOfTimeMs = 2 ** 47

/** Checks one chain offline, message by message, in constant memory. Signatures are verified in batches. */
export class ChainVerifier<T extends Types> {
  readonly #engine: ConsensusEngine<T>
  readonly #ledger: Ledger | undefined
  readonly #recent: Entry<T>[]
  #state: unknown
  #blob: { readonly id: Id; readonly payload: Payload } | undefined
  #progress: Progress<T>
  #index = 0
  #open: { readonly verdict: Accepted<unknown>; readonly index: number; readonly before: Progress<T> }[] = []
  #openChecks = 0
  #error: ChainReport<T>['error']

  constructor(engine: ConsensusEngine<T>, { application, from = engine.genesis }: VerifyOptions<T> = {}) {
    this.#engine = engine
    this.#ledger = application && new Ledger(application)
    this.#state = application?.genesis
    this.#recent = [from]
    this.#progress = { head: from, blocks: 0, notes: 0, transactions: 0 }
  }

  /** Takes the next block, the blob before it or a proof after it. False once a fault is known. */
  push(bytes: Uint8Array): boolean {
    if (this.#error) return false
    const before = this.#progress
    const decoded = this.#engine.decode(bytes)
    const verdict = decoded.ok ? this.#take(decoded.value) : decoded
    for (const part of [decoded, verdict]) {
      if (!part.ok || part.unverified.length === 0) continue
      this.#open.push({ verdict: part, index: this.#index, before })
      this.#openChecks += part.unverified.length
    }
    if (!verdict.ok) this.#fail(verdict, this.#index, before)
    if (!verdict.ok || this.#openChecks >= batchChecks || this.#open.length >= batchMessages) this.#verify()
    this.#index++
    return !this.#error
  }

  /** Verifies the signatures still open, and reports on everything pushed so far. */
  finish(): ChainReport<T> {
    this.#verify()
    return { valid: !this.#error, ...this.#progress, ...(this.#error && { error: this.#error }) }
  }

  #take(wire: Wire<T>): Verdict<unknown> {
    const { head, blocks, notes, transactions } = this.#progress
    if (wire.kind === 'blob') {
      this.#blob = wire
      return accept(undefined)
    }
    if (wire.kind === 'note') {
      this.#progress = { head, blocks, notes: notes + 1, transactions }
      return this.#engine.screen(wire.note, this.#view(), endOfTimeMs)
    }
    const verdict = link(this.#engine, head, wire)
    if (!verdict.ok) return verdict
    const executed = this.#ledger ? this.#execute(this.#ledger, verdict.value, head) : 0
    if (typeof executed !== 'number') return executed
    this.#progress = { head: verdict.value, blocks: blocks + 1, notes, transactions: transactions + executed }
    if (this.#recent.push(verdict.value) > recentBlocks) this.#recent.shift()
    return verdict
  }

  /** Applies a block's payload, and gives the number of its transactions. */
  #execute(ledger: Ledger, entry: Entry<T>, parent: Entry<T>): number | Refusal {
    const { id, height, timeMs } = entry.header
    const named = entry.payload
    const payload =
      typeof named !== 'string' ? named : this.#blob?.id === named ? this.#blob.payload : undefined
    if (!payload) return invalid('blob-missing', `block ${height} does not come after its blob ${named}`)
    const read = readTransactions(payload)
    if (!read.ok) return read
    const work = { ...originOf(entry, parent), transactions: read.value, execution: payload.execution }
    const state = ledger.execute(this.#state, work, () => true)
    if (!state.ok) return state
    const place = { block: id, height, anchored: true }
    ledger.record(place, idsOf(read.value))
    ledger.anchor(place, read.value, timeMs)
    this.#state = state.value
    return read.value.length
  }

  #verify(): void {
    const failures = failedChecks(
      this.#engine,
      this.#open.map(({ verdict }) => verdict),
    )
    const first = failures.findIndex(Boolean)
    const [refusal, failed] = [failures[first], this.#open[first]]
    if (refusal && failed) this.#fail(refusal, failed.index, failed.before)
    this.#open = []
    this.#openChecks = 0
  }

  #fail({ code, detail }: Refusal, index: number, before: Progress<T>): void {
    this.#error = { index, code, detail }
    this.#progress = before
  }

  #view(): Chain<T> {
    const recent = this.#recent
    const get = (id: Id): Entry<T> | undefined => recent.findLast(({ header }) => header.id === id)
    const ancestor = (descendant: Id, height: bigint): Entry<T> | undefined =>
      height <= (get(descendant)?.header.height ?? -1n)
        ? recent.find(({ header }) => header.height === height)
        : undefined
    return {
      head: this.#progress.head,
      get,
      ancestor,
      isAncestor: (older, younger) => ancestor(younger, get(older)?.header.height ?? -1n) !== undefined,
      stored: () => undefined,
    }
  }
}

/** Checks a chain offline by its engine's rules, as `exportChain` gives it, and stops at the first fault. */
export async function verifyChain<T extends Types>(
  engine: ConsensusEngine<T>,
  messages: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  options?: VerifyOptions<T>,
): Promise<ChainReport<T>> {
  const verifier = new ChainVerifier(engine, options)
  if (Symbol.iterator in messages) {
    for (const bytes of messages) if (!verifier.push(bytes)) break
  } else {
    for await (const bytes of messages) if (!verifier.push(bytes)) break
  }
  return verifier.finish()
}
