import type { Chain, Effect, Entry, Id, Input, Replica, StartOptions, Step } from '@quorate/engine-api'
import { QuorateError, type Random, seededRandom, unwrap } from '@quorate/engine-api/basics'
import { decodeChange, isCertified } from '../chain/change.js'
import type { Seat } from '../committee.js'
import { encodeDoubleVote } from '../consensus/double-vote.js'
import type { SigningKey } from '../crypto/backend.js'
import type { CryptoOptions } from '../crypto/ed25519.js'
import { validatorId } from '../crypto/hash.js'
import type { AdmissionTypes, Command, Note, ReplicaStatus } from '../engine/types.js'
import { Agenda } from './agenda.js'
import { Hold } from './hold.js'
import { blankMemory, type Memory, recall } from './memory.js'
import { ChangePool } from './pool.js'
import { type RoundMessage, stepOf } from './position.js'
import { Resender } from './resender.js'
import { type Surroundings, Tendermint } from './tendermint.js'

type Head = Entry<AdmissionTypes>

/** The work on the block after `parent`. */
interface Height {
  readonly parent: Head
  readonly consensus: Tendermint
  readonly resender: Resender
}

/** Runs one Tendermint per height, and around it the operator's holds and changes of membership. */
export class AdmissionReplica implements Replica<AdmissionTypes> {
  readonly #key: SigningKey | undefined
  readonly #self: Id | undefined
  readonly #random: Random
  readonly #pool = new ChangePool()
  readonly #agenda: Agenda
  readonly #hold: Hold
  #memory: Memory
  #height: Height | undefined
  #effects: Effect[] = []

  readonly #surroundings: Surroundings = {
    emit: (effect) => this.#effects.push(effect),
    onConflict: (seat, earlier, later) => this.#onConflict(seat, earlier, later),
    changes: () => (this.#height ? this.#pool.select(this.#height.parent.state) : []),
    awaitsCertificate: () => this.#agenda.orders.size > 0 && !this.#pool.hasCertificate,
    // A validator that did not hold may have proposed long before the certificate existed.
    objectsTo: ({ header, changes }) =>
      this.#hold.plan?.height === header.height && !changes.some(isCertified),
  }

  constructor(
    { seed, saved, sent }: StartOptions<AdmissionTypes>,
    key: SigningKey | undefined,
    options: CryptoOptions,
  ) {
    this.#key = key
    this.#self = key && validatorId(key.publicKey)
    this.#random = seededRandom(seed, 'admission/resend')
    this.#agenda = new Agenda(key, options)
    this.#hold = new Hold(saved, this.#surroundings.emit)
    this.#memory = recall(saved, sent)
  }

  step(input: Input<AdmissionTypes>, chain: Chain<AdmissionTypes>, nowMs: number): Step {
    const { head } = chain
    // Blocks also come by the thousand in a replay. The wake that follows a new head is the time to act.
    if (input.kind !== 'block') {
      if (input.kind === 'command') this.#obey(input.command, head, nowMs)
      const height = this.#height?.parent.header.id === head.header.id ? this.#height : this.#enter(chain)
      if (input.kind === 'note') this.#hear(input.note, height)
      else if (input.kind === 'validated') height.consensus.validated(input.id, input.valid)
      else if (input.kind === 'journal') this.#hold.confirm(input.held)
      else if (input.kind === 'built' && input.parent === head.header.id && this.#hold.journal === 'ours') {
        for (const payload of input.payloads) height.consensus.built(payload, input.timeMs)
      }
      this.#advance(height, nowMs)
    }
    const effects = this.#effects
    this.#effects = []
    if (!this.#height) return { effects }
    const { consensus, resender } = this.#height
    const dueMs = Math.min(consensus.dueMs, resender.dueMs)
    return { effects, wakeAtMs: Math.min(dueMs, this.#hold.plan?.deadlineMs ?? dueMs) }
  }

  query(method: string, _params: unknown, { head }: Chain<AdmissionTypes>): ReplicaStatus | undefined {
    if (method !== 'admission_replica') return undefined
    const { plan, journal } = this.#hold
    return {
      validator: this.#self ?? null,
      height: Number(head.state.context.height),
      round: this.#height?.consensus.round ?? 0,
      step: this.#height?.consensus.step ?? 'propose',
      hold: plan ? { height: Number(plan.height), deadlineMs: plan.deadlineMs } : null,
      journalReleased: journal === 'released',
      orders: [...this.#agenda.orders.values()],
      candidates: [...this.#agenda.requests.keys()],
      pending: this.#pool.changes.map(({ kind, subject }) => ({ change: kind, subject })),
    }
  }

  #obey(command: Command, { state }: Head, nowMs: number): void {
    if (!this.#self) throw new QuorateError('no-key', 'this node only follows, and signs nothing')
    if (command.kind === 'withdraw') this.#agenda.orders.clear()
    else if (command.kind === 'resume') this.#hold.set(undefined)
    else if (command.kind === 'hold') {
      const next = state.context.height
      if (command.height < next) {
        throw new QuorateError(
          'height-passed',
          `height ${command.height} is already final; choose one above ${next}`,
        )
      }
      this.#hold.set({ height: command.height, deadlineMs: nowMs + command.forMs })
    } else {
      const change =
        command.kind === 'request' ? { kind: 'admission' as const, subject: this.#self } : command
      this.#agenda.order(
        { kind: change.kind, subject: change.subject, untilMs: nowMs + command.forMs },
        state,
      )
    }
  }

  #enter(chain: Chain<AdmissionTypes>): Height {
    const parent = chain.head
    const { context, genesis } = parent.state
    this.#reportMisses(chain)
    this.#agenda.enter(parent.state)
    if (this.#memory.height < context.height) this.#memory = blankMemory
    const memory = this.#memory.height === context.height ? this.#memory : blankMemory
    // A journal that is ahead of the block store keeps its key silent until the store has caught up.
    const seat =
      this.#self && this.#memory.height <= context.height && context.committee.seatOf.get(this.#self)
    const voice = this.#key && seat ? { key: this.#key, seat } : undefined
    const consensus = new Tendermint(parent, voice, memory, this.#surroundings)
    this.#height = {
      parent,
      consensus,
      resender: new Resender(consensus, this.#self, genesis.timeoutMs, this.#random),
    }
    return this.#height
  }

  #reportMisses(chain: Chain<AdmissionTypes>): void {
    const { state, header } = chain.head
    const { context, membership } = state
    const advice = `agree on a height above ${context.height}, hold more than a third of the power there, and make a new request`
    const report = (what: string): void => {
      this.#effects.push({ kind: 'report', code: 'height-missed', detail: `${what}; ${advice}` })
    }
    const missed = this.#pool.prune(state).filter((change) => {
      const fulfilled = context.roster.has(change.subject) === (change.kind === 'admission')
      return isCertified(change) && !fulfilled && !this.#agenda.orders.has(change.subject)
    })
    for (const { kind, subject, height } of missed)
      report(`block ${height} left out the ${kind} of ${subject}`)
    const { plan } = this.#hold
    if (!plan || plan.height >= context.height) return
    this.#hold.set(undefined)
    // After a long sync that block has left memory, and only the last change of membership is known.
    const changes = chain.ancestor(header.id, plan.height)?.block.changes
    const met = changes?.some(isCertified) ?? membership.since >= plan.height
    if (missed.length === 0 && !met) {
      report(`the held height ${plan.height} became final without a certificate`)
    }
  }

  #hear(note: Note, { parent: { state }, consensus }: Height): void {
    // The head can move between a note's screening and its arrival here.
    const { height } = state.context
    if (note.kind === 'vote') {
      if (note.vote.height === height) consensus.hear(note.vote)
    } else if (note.kind === 'proposal') {
      if (note.proposal.height !== height) return
      consensus.hear(note.proposal)
      for (const change of note.proposal.block.changes) this.#pool.add(change, state)
    } else if (note.kind === 'lock') {
      if (note.block.votes.height === height) consensus.learnValid(note.block)
    } else if (note.kind === 'change') this.#pool.add(note.change, state)
    else if (note.request.intent.height !== height) return
    else if (note.kind === 'request') this.#agenda.hearRequest(note.request)
    else {
      const certificate = this.#agenda.hearApproval(note, state)
      if (certificate) this.#pool.add(certificate, state)
    }
  }

  #onConflict(seat: Seat, earlier: RoundMessage, later: RoundMessage): void {
    const detail = `${seat.id} signed twice at height ${later.height}, round ${later.round}, step ${stepOf(later)}`
    this.#effects.push({
      kind: 'report',
      code: 'equivocation',
      detail,
      evidence: [earlier.bytes, later.bytes],
    })
    if (!('voter' in earlier && 'voter' in later && this.#height)) return
    const bytes = encodeDoubleVote(earlier, later)
    if (this.#pool.add(unwrap(decodeChange(bytes)), this.#height.parent.state))
      this.#effects.push({ kind: 'send', bytes })
  }

  #advance({ parent: { state }, consensus, resender }: Height, nowMs: number): void {
    const send = (bytes: Uint8Array): number => this.#effects.push({ kind: 'send', bytes })
    if (this.#memory.height <= state.context.height) this.#agenda.speak(state, nowMs).forEach(send)
    if (this.#hold.advance(state.context.height, this.#pool.hasCertificate, nowMs)) consensus.advance(nowMs)
    else consensus.pause()
    const burst = resender.burst(nowMs)
    if (!burst) return
    for (const bytes of [
      ...burst,
      ...this.#agenda.said.values(),
      ...this.#pool.changes.map(({ bytes }) => bytes),
    ])
      send(bytes)
    if (consensus.decision) this.#effects.push({ kind: 'import', bytes: consensus.decision })
  }
}
