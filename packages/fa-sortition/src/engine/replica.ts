import { type Effect, emptyPayload, type Step } from '@quorate/engine-api'
import { type Id, Recent, seededRandom } from '@quorate/engine-api/basics'
import { frameNote, type Plan, type Voter, type VoterInput, type VoterOptions } from '@quorate/praos'
import { conclude } from '../voting/vote.js'
import { Ballots } from './ballots.js'
import { Certificates } from './certificates.js'
import { Election } from './election.js'
import type { Judge } from './judge.js'
import type { CertificateNote, PerasChain, PerasEntry, PerasParts, VoteNote } from './notes.js'
import { Relay } from './relay.js'
import type { Rounds } from './rounds.js'

/** A boost counts once however often it is given, so forgetting one costs only a little work. */
const rememberedRounds = 128

/** One node's part in CIP-140: it votes, counts votes, boosts certified blocks and records certificates. */
export class PerasReplica implements Voter<PerasParts> {
  readonly #rounds: Rounds
  readonly #judge: Judge
  readonly #certificates: Certificates
  readonly #ballots: Ballots
  readonly #relay: Relay
  /** The rounds whose votes still count. */
  readonly #elections = new Map<number, Election>()
  /** The blocks that this node has boosted, by round. */
  readonly #boosted = new Recent<number, Set<Id>>(rememberedRounds)
  #round = 0

  constructor(rounds: Rounds, judge: Judge, { member, seed, sent }: VoterOptions<PerasParts>) {
    this.#rounds = rounds
    this.#judge = judge
    this.#certificates = new Certificates(rounds)
    this.#ballots = new Ballots(
      rounds,
      this.#certificates,
      member,
      Math.max(0, ...sent.map(({ round }) => round)),
    )
    this.#relay = new Relay(
      seededRandom(seed, 'certificate relay'),
      rounds.startMsOf(1) - rounds.startMsOf(0),
    )
  }

  step(input: VoterInput<PerasParts>, chain: PerasChain, nowMs: number): Step {
    const effects = this.#handle(input, chain, nowMs)
    return { effects, wakeAtMs: Math.min(this.#rounds.startMsOf(this.#round + 1), this.#relay.dueMs) }
  }

  plan(parent: PerasEntry, slot: number): Plan {
    const extension = this.#toRecord(parent, slot)?.bytes ?? new Uint8Array()
    return { seal: ([payload = emptyPayload]) => ({ extension, payload }) }
  }

  query(method: string, _params: unknown, chain: PerasChain): unknown {
    if (method !== 'peras_status') return undefined
    const seen = this.#certificates.newest(chain.head)?.note
    return {
      round: this.#round,
      seen: seen ? { round: seen.round, block: seen.block } : null,
      recordedRound: chain.head.state.overlay.recordedRound,
      cooldown: this.#ballots.abstention ?? null,
    }
  }

  #handle(input: VoterInput<PerasParts>, chain: PerasChain, nowMs: number): Effect[] {
    switch (input.kind) {
      case 'wake':
        return [...this.#advance(chain, nowMs), ...this.#relay.take(nowMs).map((note) => this.#pass(note))]
      case 'note':
        if (input.note.kind === 'vote') return this.#count(input.note, chain, nowMs)
        this.#relay.hear(input.note)
        return this.#boost(input.note, chain, nowMs)
      case 'block':
        return this.#readRecord(input.entry, nowMs)
      case 'validated':
        return []
    }
  }

  #advance(chain: PerasChain, nowMs: number): Effect[] {
    const round = this.#rounds.at(nowMs)
    if (round <= this.#round) return []
    const effects: Effect[] = []
    for (const [past, election] of this.#elections) {
      if (past >= this.#round && past < round) effects.push(...election.close())
      if (past < round - 1) this.#elections.delete(past)
    }
    this.#round = round
    return [...effects, ...this.#ballots.open(round, chain)]
  }

  #electionOf(round: number): Election {
    let election = this.#elections.get(round)
    if (!election) {
      election = new Election(this.#rounds.network.bls, round)
      this.#elections.set(round, election)
    }
    return election
  }

  #count(note: VoteNote, chain: PerasChain, nowMs: number): Effect[] {
    const election = this.#electionOf(note.round)
    const evidence = election.addVote(note)
    if (evidence) return [evidence]
    const certified = this.#hasBoosted(note) ? undefined : election.certify(note.block)
    if (!certified) return []
    // It is made of votes that this node has verified, so it needs no check of its own.
    this.#relay.offer(certified, nowMs)
    return this.#boost(certified, chain, nowMs)
  }

  #hasBoosted({ round, block }: PerasParts['note']): boolean {
    return this.#boosted.get(round)?.has(block) === true
  }

  #boost(note: CertificateNote, chain: PerasChain, nowMs: number): Effect[] {
    const { round, block, bytes } = note
    // The block can leave memory while its certificate waits to be verified.
    const entry = chain.get(block)
    if (!entry) return []
    this.#boosted.remember(round, () => new Set()).add(block)
    const currentRound = this.#rounds.at(nowMs)
    if (round === currentRound) this.#electionOf(round).addCertificate(note)
    const weight = BigInt(this.#rounds.settings.boostWeight)
    const boost: Effect = { kind: 'boost', key: `round ${round}`, block, weight, proof: frameNote(bytes) }
    return [boost, ...this.#certificates.add(note, entry, currentRound)]
  }

  /** Votes that came after the quorum may have made some of its lottery votes unnecessary. */
  #pass(note: CertificateNote): Effect {
    const { bytes } = this.#elections.get(note.round)?.certify(note.block) ?? note
    return { kind: 'send', bytes: frameNote(bytes) }
  }

  /** A recorded certificate is known at once. It boosts its block when it has been judged as a note too. */
  #readRecord(entry: PerasEntry, nowMs: number): Effect[] {
    const note = entry.block.extension
    if (!note || this.#hasBoosted(note)) return []
    return [
      ...this.#certificates.add(note, entry, this.#rounds.at(nowMs)),
      { kind: 'import', bytes: frameNote(note.bytes) },
    ]
  }

  #toRecord(parent: PerasEntry, slot: number): CertificateNote | undefined {
    const note = this.#certificates.newest(parent)?.note
    if (!note || this.#certificates.has(this.#rounds.ofSlot(slot) - 2)) return undefined
    // A certificate of another fork can have a committee that this chain does not share.
    return conclude(this.#rounds.network.bls, this.#judge.recording(parent, slot, note)).ok ? note : undefined
  }
}
