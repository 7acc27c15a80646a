import type { Id } from '../basics/index.js'
import { idsOf } from '../chain/ledger.js'
import type { Payload, Types } from '../chain/model.js'
import { isCurrent } from '../chain/transaction.js'
import type { Effect } from '../replica.js'
import type { Blobs } from './blobs.js'
import type { Block, Executed } from './block.js'
import type { Context } from './context.js'

type Build = Extract<Effect, { kind: 'build' }>
type Validate = Extract<Effect, { kind: 'validate' }>

const maxWaiting = 64

/** Answers a replica's `build` and `validate`. */
export class Payloads<T extends Types> {
  readonly #context: Context<T>
  readonly #blobs: Blobs<T>
  /** Validations whose parent still waits for a blob of its own. */
  #waiting: { readonly request: Validate; readonly payload: Payload }[] = []
  #revision = 0

  constructor(context: Context<T>, blobs: Blobs<T>) {
    this.#context = context
    this.#blobs = blobs
  }

  build({ parent: parentId, after, timeMs, author, maxBytes }: Build): void {
    const { application, chain, tell } = this.#context
    const parent = chain.tree.open(parentId)
    const base = parent && this.#base(parent, after)
    if (!parent || !base) return
    const lineage = chain.lineage(parent, timeMs)
    const taken = new Set(idsOf(base.transactions))
    const payloads: Payload[] = []
    let { state } = base
    for (const limit of maxBytes) {
      const candidates =
        limit <= 0
          ? []
          : chain.mempool.select(
              limit,
              (transaction) =>
                isCurrent(transaction, timeMs) &&
                !taken.has(transaction.id) &&
                !chain.ledger.find(transaction.id, lineage),
            )
      const { transactions, execution } = application.build(state, {
        transactions: candidates,
        timeMs,
        author,
      })
      payloads.push({ transactions: transactions.map(({ bytes }) => bytes), execution })
      for (const { id } of transactions) taken.add(id)
      // What the application turns down goes to the back, or it could fill every later selection.
      for (const candidate of candidates) if (!taken.has(candidate.id)) chain.mempool.postpone(candidate)
      if (payloads.length < maxBytes.length)
        state = application.apply(state, { transactions, execution, timeMs, author })
    }
    tell({ kind: 'built', parent: parentId, timeMs, payloads })
  }

  validate(request: Validate): void {
    const { payload } = request
    if (typeof payload !== 'string') this.#judge(request, payload)
    else
      this.#blobs.fetch(payload, request, this.#context.chain.tree.get(request.parent)?.data.from, (blob) =>
        this.#judge(request, blob.wire.payload),
      )
  }

  /** Tries the waiting validations again if the chain has moved. False if there was no need. */
  retry(): boolean {
    const { revision } = this.#context.chain
    if (this.#waiting.length === 0 || revision === this.#revision) return false
    this.#revision = revision
    for (const { request, payload } of this.#waiting.splice(0)) this.#judge(request, payload)
    return true
  }

  #judge(request: Validate, payload: Payload): void {
    const { chain, tell } = this.#context
    const parent = chain.tree.open(request.parent)
    if (!parent) return
    if (!parent.data.executed && !parent.data.refused) {
      this.#waiting = [...this.#waiting.slice(1 - maxWaiting), { request, payload }]
      return
    }
    const { id, timeMs = parent.entry.header.timeMs, author = parent.entry.author } = request
    tell({
      kind: 'validated',
      id,
      valid: !parent.data.refused && chain.execute(parent, payload, { timeMs, author }).ok,
    })
  }

  /** The state to build on, and the transactions in it that the ledger does not know of. */
  #base(parent: Block<T>, after: Id | undefined): Executed | undefined {
    if (!parent.data.executed) return undefined
    if (!after) return { state: parent.data.executed.state, transactions: [] }
    const blob = this.#blobs.get(after)
    const { header, author } = parent.entry
    const verdict =
      blob && this.#context.chain.execute(parent, blob.wire.payload, { timeMs: header.timeMs, author })
    return verdict?.ok ? verdict.value : undefined
  }
}
