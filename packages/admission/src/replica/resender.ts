import type { Id } from '@quorate/engine-api'
import type { Random } from '@quorate/engine-api/basics'
import { encodeCertifiedBlock } from '../chain/block.js'
import { positionAt } from './position.js'
import type { Tendermint } from './tendermint.js'

const maxIntervalMs = 10_000
/** Others' votes matter only when their sender is down or out of reach, so a few at a time are enough. */
const othersPerBurst = 4
/** By then its round's proposal timeout has passed everywhere, and a proposal is large. */
const burstsWithProposal = 3
/**
 * Departure: the paper assumes that every vote reaches everyone, but a node passes on only two of a voter's
 * for one step. A voter that hid a third could keep seats locked on different blocks for ever, so a lock that
 * ends no round is sent whole. A block is large, and a slow network can fail the first rounds by itself.
 */
const firstRoundWithLock = 2

/** Says what to send again while consensus stands still, ever less often. A moving chain repeats nothing. */
export class Resender {
  dueMs = 0
  readonly #consensus: Tendermint
  readonly #self: Id | undefined
  readonly #baseMs: number
  #position = -1
  #bursts = 0
  #cursor: number

  constructor(consensus: Tendermint, self: Id | undefined, timeoutMs: number, random: Random) {
    this.#consensus = consensus
    this.#self = self
    this.#baseMs = Math.ceil(timeoutMs / 2)
    this.#cursor = random(1024)
  }

  /** The messages to repeat, or `undefined` if it is not time. */
  burst(nowMs: number): Uint8Array[] | undefined {
    const { round, step, earliestMs, transcript } = this.#consensus
    const position = positionAt(round, step)
    if (position !== this.#position) {
      this.#position = position
      this.#bursts = 0
      this.dueMs = Math.max(nowMs, earliestMs) + this.#baseMs
    }
    if (nowMs < this.dueMs) return undefined
    this.#bursts++
    this.dueMs = nowMs + Math.min(this.#baseMs * 2 ** Math.min(this.#bursts - 1, 16), maxIntervalMs)
    const votes = transcript.latestVotes()
    const others = votes.filter(({ voter }) => voter !== this.#self)
    const start = this.#cursor % Math.max(others.length, 1)
    this.#cursor += othersPerBurst
    const proposes = this.#consensus.proposes && step !== 'precommit' && this.#bursts <= burstsWithProposal
    const lock = this.#bursts === 1 && round >= firstRoundWithLock && this.#consensus.freshLock
    return [
      ...(lock ? [{ bytes: encodeCertifiedBlock(lock) }] : []),
      ...(proposes ? transcript.round(round).proposals.slice(0, 1) : []),
      ...votes.filter(({ voter }) => voter === this.#self),
      ...[...others.slice(start), ...others.slice(0, start)].slice(0, othersPerBurst),
    ].map(({ bytes }) => bytes)
  }
}
