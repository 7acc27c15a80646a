// One height of Tendermint: Algorithm 1 of Buchman, Kwon and Milosevic, "The latest gossip on BFT consensus"
// (arXiv:1807.04938), with weights in place of counts. Line numbers below are the paper's.
//
// Departure: where the paper starts a timeout on any quorum of one step's votes, or skips to a round on a third
// of that round's messages, we also count seats that are already beyond it. Timeouts and skips never bear on
// safety, and this way a seat's latest vote is all that a peer needs of it to keep moving.
import type { Effect, Entry, Id, Payload } from '@quorate/engine-api'
import { type Block, type CertifiedBlock, draftBlock, encodeCertifiedBlock } from '../chain/block.js'
import type { Change } from '../chain/change.js'
import type { ChainState } from '../chain/membership.js'
import type { Seat } from '../committee.js'
import { encodeVoteCertificate } from '../consensus/finality.js'
import { type Proposal, proposerOf, signProposal } from '../consensus/proposal.js'
import { type Phase, signVote } from '../consensus/vote.js'
import type { SigningKey } from '../crypto/backend.js'
import type { AdmissionTypes } from '../engine/types.js'
import { type Memory, saveLock } from './memory.js'
import {
  dutyAt,
  positionAt,
  positionOf,
  type RoundMessage,
  roundAt,
  type StepName,
  stepOf,
} from './position.js'
import type { Poll } from './round.js'
import { type OnConflict, Transcript } from './transcript.js'

/** A key with its seat at this height. */
export interface Voice {
  readonly key: SigningKey
  readonly seat: Seat
}

/** What the rest of the replica lends to consensus. */
export interface Surroundings {
  emit(effect: Effect): void
  readonly onConflict: OnConflict
  /** The changes that a new block should hold. */
  changes(): readonly Change[]
  /** Whether a certificate is on its way, and worth delaying a proposal for. */
  awaitsCertificate(): boolean
  /** Whether the operator would rather see another round than this new block. */
  objectsTo(block: Block): boolean
}

const never = Number.POSITIVE_INFINITY

/** Decides the block after one parent. It reads no clock, and acts only through `Surroundings.emit`. */
export class Tendermint {
  readonly transcript: Transcript
  /** When this height's first proposal may be made. */
  readonly earliestMs: number
  round = 0
  step: StepName = 'propose'
  /** The final block, once it is known. */
  decision: Uint8Array | undefined
  /** When `advance` next has something to do. */
  dueMs = never
  readonly #state: ChainState
  readonly #voice: Voice | undefined
  readonly #around: Surroundings
  /** The application's verdict on each block that it was asked about in this round. */
  readonly #verdicts = new Map<Id, boolean | 'asked'>()
  #lock: CertifiedBlock | undefined
  #valid: CertifiedBlock | undefined
  #proposing: 'due' | 'building' | 'done' = 'due'
  #timers: { startMs?: number; prevoteMs?: number; precommitMs?: number } = {}

  /** Without a `voice` it goes through the same steps and signs nothing. */
  constructor(parent: Entry<AdmissionTypes>, voice: Voice | undefined, memory: Memory, around: Surroundings) {
    this.#state = parent.state
    this.#voice = voice
    this.#around = around
    this.earliestMs = parent.header.timeMs + parent.state.genesis.blockMs
    this.transcript = new Transcript(parent.state.context, around.onConflict)
    this.#lock = memory.lock
    this.#valid = memory.lock
    this.#enter(
      roundAt(Math.max(positionAt(memory.lock?.votes.round ?? 0, 'propose'), ...memory.sent.map(positionOf))),
    )
    for (const message of memory.sent.toSorted((left, right) => positionOf(left) - positionOf(right))) {
      this.hear(message)
      if (message.round !== this.round) continue
      this.#proposing = 'done'
      this.step = stepOf(message)
    }
  }

  /** Whether this round's proposal is ours to make. */
  get proposes(): boolean {
    return this.#voice?.seat === proposerOf(this.#state.context, this.round)
  }

  /** The block that this seat has locked on in this very round. */
  get freshLock(): CertifiedBlock | undefined {
    return this.#voice && this.#lock?.votes.round === this.round ? this.#lock : undefined
  }

  hear(message: RoundMessage): void {
    this.transcript.add(message)
    if ('proof' in message && message.proof) this.learnValid({ ...message.block, votes: message.proof })
  }

  /** Takes a block with its prevote quorum, to be proposed again unless a newer one is known. */
  learnValid(block: CertifiedBlock): void {
    if (block.votes.round > (this.#valid?.votes.round ?? -1)) this.#valid = block
  }

  built(payload: Payload, timeMs: number): void {
    const voice = this.#voice
    if (!voice || this.#proposing !== 'building' || this.step !== 'propose') return
    const changes = this.#around.changes()
    this.#propose(voice, draftBlock(this.#state, { timeMs, author: voice.seat.id, changes, payload }))
  }

  validated(id: Id, valid: boolean): void {
    if (!this.#verdicts.has(id)) return
    this.#verdicts.set(id, valid)
    if (!valid) this.#around.emit({ kind: 'report', code: 'invalid-payload', detail: `no prevote for ${id}` })
  }

  /** Stands in for `advance` while nothing may be signed. The round's timers start afresh afterwards. */
  pause(): void {
    this.dueMs = never
    this.#timers = {}
    if (this.#proposing === 'building') this.#proposing = 'due'
    this.#decide()
  }

  /** Applies every rule whose condition holds. */
  advance(nowMs: number): void {
    this.dueMs = never
    if (this.#decide()) return
    const honestRound = this.transcript.honestRound()
    if (honestRound > this.round) this.#enter(honestRound) // Line 55.
    this.#noticePrevoteQuorums()
    while (this.#timedOut('precommit', nowMs)) {
      this.#tally(this.round, this.transcript.round(this.round).precommit.bestWeight)
      this.#enter(this.round + 1) // Line 65.
    }
    if (this.step === 'propose') this.#proposeStep(nowMs)
    if (this.step === 'prevote') this.#prevoteStep(nowMs)
  }

  #enter(round: number): void {
    this.round = round
    this.step = 'propose'
    this.#proposing = 'due'
    this.#timers = {}
    this.#verdicts.clear()
    this.transcript.enter(round)
  }

  /** Whether a time has come. If not, asks to be woken then. */
  #reached(timeMs: number, nowMs: number): boolean {
    if (timeMs > nowMs) this.dueMs = Math.min(this.dueMs, timeMs)
    return timeMs <= nowMs
  }

  get #timeoutMs(): number {
    return this.#state.genesis.timeoutMs * (this.round + 1)
  }

  /** Lines 34 and 47: a quorum has voted, and has had time to agree. */
  #timedOut(phase: Phase, nowMs: number): boolean {
    const timer = phase === 'prevote' ? 'prevoteMs' : 'precommitMs'
    if (this.#timers[timer] === undefined) {
      const { quorum } = this.#state.context.committee
      if (this.transcript.weightFrom(positionAt(this.round, phase)) < quorum) return false
      this.#timers[timer] = nowMs + Math.ceil(this.#timeoutMs / 2)
    }
    return this.#reached(this.#timers[timer], nowMs)
  }

  #certified(poll: Poll): CertifiedBlock | undefined {
    const id = poll.winner?.block
    if (!id) return undefined
    const block =
      [this.#valid, this.#lock].find((known) => known?.header.id === id) ?? this.transcript.block(id)
    const votes = block && poll.certificate()
    return block && votes && { ...block, votes }
  }

  /** Line 49: a precommit quorum of any round is final. Each node assembles the block for itself. */
  #decide(): boolean {
    if (this.decision) return true
    for (const { precommit } of this.transcript.rounds) {
      const final = this.#certified(precommit)
      if (!final) continue
      this.decision = encodeCertifiedBlock(final)
      this.#tally(final.votes.round, precommit.bestWeight, encodeVoteCertificate(final.votes).length)
      this.#around.emit({ kind: 'import', bytes: this.decision })
      return true
    }
    return false
  }

  #tally(round: number, weight: bigint, certificateBytes?: number): void {
    const { height, committee } = this.#state.context
    const { quorum, total } = committee
    this.#around.emit({
      kind: 'tally',
      election: `${height}/${round}`,
      weight,
      quorum,
      total,
      certificateBytes,
    })
  }

  /** Lines 42 and 43, for rounds already left too: the newest quorum is the one that every lock yields to. */
  #noticePrevoteQuorums(): void {
    for (const { prevote } of this.transcript.rounds) {
      const round = prevote.winner?.votes[0]?.round ?? -1
      const block = round > (this.#valid?.votes.round ?? -1) && this.#certified(prevote)
      if (block) this.learnValid(block)
    }
  }

  #proposeStep(nowMs: number): void {
    this.#timers.startMs ??= Math.max(nowMs, this.earliestMs)
    const { startMs } = this.#timers
    const voice = this.#voice
    if (voice && this.#proposing === 'due' && this.proposes) {
      const patienceMs = this.#around.awaitsCertificate() ? Math.floor(this.#timeoutMs / 2) : 0
      if (this.#reached(startMs + patienceMs, nowMs)) this.#prepareProposal(voice, nowMs)
    }
    const [proposal] = this.transcript.round(this.round).proposals
    const favours = proposal && this.#favours(proposal, nowMs)
    if (favours !== undefined) this.#vote('prevote', favours ? proposal?.block.header.id : undefined)
    else if (this.#reached(startMs + this.#timeoutMs, nowMs)) this.#vote('prevote', undefined) // Line 57.
  }

  /** Lines 14 to 19. */
  #prepareProposal(voice: Voice, nowMs: number): void {
    const { context, genesis } = this.#state
    const valid = this.#valid
    if (valid && valid.votes.round < this.round) {
      this.#propose(voice, valid, valid.votes)
      return
    }
    this.#proposing = 'building'
    const maxBytes = [genesis.maxPayloadBytes]
    this.#around.emit({
      kind: 'build',
      parent: context.parent,
      timeMs: nowMs,
      author: voice.seat.id,
      maxBytes,
    })
  }

  #propose({ key }: Voice, block: Block, proof?: CertifiedBlock['votes']): void {
    const { context } = this.#state
    const bytes = signProposal(key, context, this.round, block, proof)
    this.#proposing = 'done'
    this.#around.emit({ kind: 'send', bytes, duty: dutyAt(context.height, this.round, 'propose') })
  }

  /** Lines 22 to 33: whether to prevote for the proposal, or `undefined` while that cannot be said. */
  #favours({ block, proof }: Proposal, nowMs: number): boolean | undefined {
    const { id, parent, timeMs, author } = block.header
    const lock = this.#lock
    if (!this.#voice) return false
    if (lock && lock.header.id !== id && (proof?.round ?? -1) < lock.votes.round) return false
    if (!proof && !lock && this.#around.objectsTo(block)) return false
    // A block dated further ahead than clocks plausibly differ waits for its time, or for the timeout.
    if (!this.#reached(timeMs - Math.floor(this.#state.genesis.timeoutMs / 2), nowMs)) return undefined
    if (!this.#verdicts.has(id)) {
      this.#verdicts.set(id, 'asked')
      this.#around.emit({ kind: 'validate', id, parent, payload: block.payload, timeMs, author })
    }
    const verdict = this.#verdicts.get(id)
    return verdict === 'asked' ? undefined : verdict
  }

  /** Lines 36 to 46, and 61. */
  #prevoteStep(nowMs: number): void {
    const { prevote } = this.transcript.round(this.round)
    const block = this.#certified(prevote)
    if (block && this.#verdicts.get(block.header.id) !== false) {
      this.#lock = block
      if (this.#voice) this.#around.emit(saveLock(block))
      this.#vote('precommit', block.header.id)
    } else if ((prevote.winner && !prevote.winner.block) || this.#timedOut('prevote', nowMs)) {
      this.#vote('precommit', undefined)
    }
  }

  #vote(phase: Phase, block: Id | undefined): void {
    this.step = phase
    if (!this.#voice) return
    const { chainId, height, committeeRoot } = this.#state.context
    const ballot = { chainId, height, round: this.round, phase, block, committeeRoot }
    const bytes = signVote(this.#voice.key, this.#voice.seat, ballot)
    this.#around.emit({ kind: 'send', bytes, duty: dutyAt(height, this.round, phase) })
  }
}
