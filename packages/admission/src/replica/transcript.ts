import type { Id } from '@quorate/engine-api'
import { equalBytes, present } from '@quorate/engine-api/basics'
import type { Block } from '../chain/block.js'
import type { Context, Seat } from '../committee.js'
import { proposerOf } from '../consensus/proposal.js'
import type { Vote } from '../consensus/vote.js'
import { positionOf, type RoundMessage, roundAt } from './position.js'
import { Round } from './round.js'

/** Rounds further back are forgotten. A quorum missed in one left locks behind, which a later round repeats. */
const pastRoundsKept = 4
/** Two whole rounds. No honest seat is needed for a round before its last two. */
const futureMessagesPerSeat = 6

/** Told of two messages that one seat signed for one step. */
export type OnConflict = (seat: Seat, earlier: RoundMessage, later: RoundMessage) => void

/** The verified proposals and votes of one height, in bounded memory whatever the faulty seats send. */
export class Transcript {
  readonly #context: Context
  readonly #onConflict: OnConflict
  readonly #rounds = new Map<number, Round>()
  /** By seat: the furthest position at which it has signed anything. */
  readonly #progress: number[]
  /** By seat: its furthest messages beyond the next round. */
  readonly #future: RoundMessage[][]
  /** By seat: its two furthest votes. */
  readonly #latest: Vote[][]
  #current = 0

  constructor(context: Context, onConflict: OnConflict) {
    const { seats } = context.committee
    this.#context = context
    this.#onConflict = onConflict
    this.#progress = seats.map(() => -1)
    this.#future = seats.map(() => [])
    this.#latest = seats.map(() => [])
  }

  get rounds(): Iterable<Round> {
    return this.#rounds.values()
  }

  round(number: number): Round {
    let round = this.#rounds.get(number)
    if (!round) {
      round = new Round(this.#context.committee)
      this.#rounds.set(number, round)
    }
    return round
  }

  add(message: RoundMessage): void {
    const context = this.#context
    const seat =
      'voter' in message
        ? present(context.committee.seatOf.get(message.voter))
        : proposerOf(context, message.round)
    const position = positionOf(message)
    if (position > present(this.#progress[seat.index])) this.#progress[seat.index] = position
    if ('voter' in message) keepFurthest(present(this.#latest[seat.index]), message, 2)
    if (message.round > this.#current + 1)
      keepFurthest(present(this.#future[seat.index]), message, futureMessagesPerSeat)
    else if (message.round >= this.#current - pastRoundsKept) {
      const round = this.round(message.round)
      const earlier = 'voter' in message ? round[message.phase].add(message, seat) : round.propose(message)
      if (earlier) this.#onConflict(seat, earlier, message)
    }
  }

  /** Moves the window of rounds that are counted. */
  enter(round: number): void {
    this.#current = round
    for (const old of this.#rounds.keys()) if (old < round - pastRoundsKept) this.#rounds.delete(old)
    for (const message of this.#future.flatMap((messages) => messages.splice(0))) this.add(message)
  }

  /** A block that was proposed in any round still remembered. */
  block(id: Id): Block | undefined {
    for (const { proposals } of this.#rounds.values()) {
      for (const { block } of proposals) if (block.header.id === id) return block
    }
    return undefined
  }

  /** The weight of the seats that have signed at this position or beyond. */
  weightFrom(position: number): bigint {
    let weight = 0n
    for (const seat of this.#context.committee.seats) {
      if ((this.#progress[seat.index] as number) >= position) weight += seat.weight
    }
    return weight
  }

  /** The furthest round that more than a third of the weight has reached, and so some honest seat. */
  honestRound(): number {
    const { total } = this.#context.committee
    let round = this.#current
    for (const position of this.#progress) {
      if (roundAt(position) > round && 3n * this.weightFrom(roundAt(position) * 3) > total)
        round = roundAt(position)
    }
    return round
  }

  /** Each seat's last two votes, which say how far it has come. */
  latestVotes(): Vote[] {
    return this.#latest.flat()
  }
}

function keepFurthest<M extends RoundMessage>(kept: M[], message: M, limit: number): void {
  if (kept.some(({ digest }) => equalBytes(digest, message.digest))) return
  if (kept.push(message) > limit) kept.sort((left, right) => positionOf(right) - positionOf(left)).pop()
}
