import { type Accepted, type Id, type Refusal, stale, type Verdict } from '../basics/index.js'
import { failedChecks } from '../chain/checks.js'
import type { Types } from '../chain/model.js'
import { type Item, keyOf } from './codec.js'
import type { Context, Counts } from './context.js'
import type { Peer, Relay } from './host.js'
import { never, patienceMs } from './limits.js'

/** How a message reached this node, which decides who is blamed for it and who hears of it next. */
export interface Arrival {
  /** Absent for the node's own messages and its operator's. */
  readonly from?: Peer
  /** `gossip` answers through `relay`, `forward` goes on to the neighbours, and `quiet` goes no further. */
  readonly route: 'gossip' | 'forward' | 'quiet'
  readonly relay?: Relay
  /** When it first came, if it has been parked since. */
  readonly sinceMs?: number
}

/** Told of each message's fate: its refusal, or nothing once it is verified and taken. */
export type Conclude<T extends Types> = (item: Item<T>, arrival: Arrival, refusal?: Refusal) => void

interface Screened<T extends Types> {
  readonly item: Item<T>
  readonly arrival: Arrival
  readonly verdict: Accepted<T['note']>
}

/** Two messages of one turn prove an equivocation. More would only let that key flood the network. */
const messagesPerTurn = 2

export const alreadyKnown: Refusal = stale('already-known', 'this node has the message already')
export const turnUsed: Refusal = stale(
  'turn-used',
  `this node has ${messagesPerTurn} messages of that turn already`,
)

/** Counts verified messages by turn. */
class Turns {
  readonly #counts: Counts

  constructor(counts: Counts) {
    this.#counts = counts
  }

  /** Whether a message is one too many. One that this node made or asked for never is. */
  exceeds(turn: string | undefined, { route, from }: Arrival): boolean {
    return (
      turn !== undefined &&
      route !== 'quiet' &&
      from !== undefined &&
      (this.#counts.get(turn) ?? 0) >= messagesPerTurn
    )
  }

  count(turn: string | undefined): void {
    if (turn !== undefined) this.#counts.set(turn, (this.#counts.get(turn) ?? 0) + 1)
  }

  age(): void {
    this.#counts.age()
  }
}

/** Screens notes as they come, verifies them in batches and hands them to the replica. */
export class Notes<T extends Types> {
  readonly #context: Context<T>
  readonly #conclude: Conclude<T>
  readonly #seen: Counts
  readonly turns: Turns
  #batch: Screened<T>[] = []
  #ageAtMs = 0
  dueMs = never

  constructor(context: Context<T>, conclude: Conclude<T>) {
    this.#context = context
    this.#conclude = conclude
    this.#seen = context.counts('seen')
    this.turns = new Turns(context.counts('turns'))
  }

  get waiting(): number {
    return this.#batch.length
  }

  hasSeen(key: Id): boolean {
    return this.#seen.get(key) !== undefined
  }

  receive(item: Item<T> & Item<T, 'note'>, arrival: Arrival): void {
    const { engine, chain, host, limits } = this.#context
    const nowMs = host.now()
    if (nowMs >= this.#ageAtMs) {
      this.#ageAtMs = nowMs + patienceMs / 2
      this.#seen.age()
      this.turns.age()
    }
    const verdict: Verdict<T['note']> = this.hasSeen(keyOf(item))
      ? alreadyKnown
      : engine.screen(item.wire.note, chain, nowMs)
    if (!verdict.ok) {
      this.#conclude(item, arrival, verdict)
      return
    }
    this.#seen.set(keyOf(item), 1)
    const waiting = this.#batch.push({ item, arrival, verdict })
    if (waiting === 1) this.dueMs = nowMs + limits.batchMs
    if (waiting >= limits.batchNotes) this.verify()
  }

  /** Verifies the waiting notes now. */
  verify(): void {
    const { engine, emit, tell } = this.#context
    const batch = this.#batch
    this.#batch = []
    this.dueMs = never
    const failures = failedChecks(
      engine,
      batch.map(({ verdict }) => verdict),
    )
    for (const [index, { item, arrival, verdict }] of batch.entries()) {
      const turn = verdict.turn ?? verdict.topic
      const refusal = failures[index] ?? (this.turns.exceeds(turn, arrival) ? turnUsed : undefined)
      this.#conclude(item, arrival, refusal)
      if (refusal) continue
      this.turns.count(turn)
      emit({ kind: 'note', bytes: item.bytes, turn: verdict.turn, from: arrival.from })
      tell({ kind: 'note', note: verdict.value })
    }
  }
}
