import type { Effect } from '@quorate/engine-api'
import { fromId, present } from '@quorate/engine-api/basics'
import { frameNote, type Member } from '@quorate/praos'
import { encodeVote } from '../voting/format.js'
import { PoolVoter } from '../voting/voter.js'
import type { Certificates } from './certificates.js'
import type { PerasChain, PerasEntry } from './notes.js'
import { type Abstention, abstention } from './peras.js'
import type { Rounds } from './rounds.js'

const reasons: Readonly<Record<Abstention, string>> = {
  'no-certificate': 'the round before has no certificate',
  'late-certificate': 'the certificate of the round before came after that round',
  'other-fork': 'the certified block is not on the preferred chain',
}

/** Decides at the start of each round whether to vote and for what, and casts the pool's vote if it has a seat. */
export class Ballots {
  readonly #rounds: Rounds
  readonly #certificates: Certificates
  readonly #member: Member | undefined
  #lastRound: number
  #reportedEpoch = -1
  /** Why the rules forbade the last vote, if they did. */
  abstention: Abstention | undefined

  /** `lastRound` is that of the last vote before a restart. */
  constructor(rounds: Rounds, certificates: Certificates, member: Member | undefined, lastRound: number) {
    this.#rounds = rounds
    this.#certificates = certificates
    this.#member = member
    this.#lastRound = lastRound
  }

  /**
   * Acts once for each round.
   *
   * Departure: CIP-140 votes in a round's first slot only. A node that wakes later in the round still votes here,
   * by the same rules and for a block that was old enough in that slot.
   */
  open(round: number, chain: PerasChain): Effect[] {
    if (round <= this.#lastRound) return []
    this.#lastRound = round
    const candidate = this.#selectBlock(round, chain)
    const seen = this.#certificates.newest(chain.head)
    // A round that is certified already needs no vote, and is no sign of a cool-down.
    if (!candidate || (seen && seen.note.round >= round)) return []
    const outlook = {
      round,
      seenRound: seen?.note.round ?? 0,
      seenInTime: seen?.inTime ?? true,
      extendsSeen: !seen || chain.isAncestor(seen.note.block, candidate.header.id),
      recordedRound: chain.head.state.overlay.recordedRound,
    }
    const before = this.abstention
    this.abstention = abstention(outlook, this.#rounds.settings)
    if (this.abstention) {
      const detail = `no vote from round ${round}: ${reasons[this.abstention]}`
      return before ? [] : [{ kind: 'report', code: 'cooldown-started', detail }]
    }
    const effects = this.#cast(round, candidate)
    if (before)
      effects.push({ kind: 'report', code: 'cooldown-ended', detail: `voting again in round ${round}` })
    return effects
  }

  /** The youngest block of the preferred chain that is old enough, or genesis. It may have left memory. */
  #selectBlock(round: number, chain: PerasChain): PerasEntry | undefined {
    const lastSlot = this.#rounds.firstSlotOf(round) - this.#rounds.settings.minBlockAgeSlots
    let entry: PerasEntry | undefined = chain.head
    while (entry && entry.state.slot > lastSlot && entry.header.height > 0n)
      entry = chain.get(entry.header.parent)
    return entry
  }

  #cast(round: number, { header, state }: PerasEntry): Effect[] {
    const epoch = present(this.#rounds.epochOf(round, state), 'a candidate is older than its round')
    const committee = this.#rounds.committeeOf(epoch)
    const effects: Effect[] = []
    if (
      committee.split.size !== this.#rounds.settings.committeeSize &&
      epoch.number !== this.#reportedEpoch
    ) {
      this.#reportedEpoch = epoch.number
      const detail = `the stake of epoch ${epoch.number} makes the lottery unsafe, so every pool is seated`
      effects.push({ kind: 'report', code: 'lottery-suspended', detail })
    }
    const signer = this.#member?.signerIn(epoch)
    if (!this.#member || !signer || committee.voterOf(this.#member.poolId) === undefined) return effects
    const election = BigInt(round)
    const vote = new PoolVoter(committee, this.#member.poolId, signer).vote({
      election,
      message: fromId(header.id),
    })
    if (vote)
      effects.push({
        kind: 'send',
        bytes: frameNote(encodeVote(vote)),
        duty: { lane: 'vote', position: [election] },
      })
    return effects
  }
}
