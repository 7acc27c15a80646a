import { accept, early, invalid, present, stale, type Verdict } from '@quorate/engine-api/basics'
import { screenCertificate } from '../voting/certificate.js'
import type { Committee } from '../voting/committee.js'
import { screenVote } from '../voting/vote.js'
import type { CertificateNote, PerasChain, PerasEntry, PerasParts, VoteNote } from './notes.js'
import { recordingFault } from './peras.js'
import type { Rounds } from './rounds.js'

type Note = PerasParts['note']

function judgeVote(committee: Committee, note: VoteNote): Verdict<VoteNote> {
  const weighed = screenVote(committee, note.vote)
  if (!weighed.ok) return weighed
  const { poolId } = present(committee.split.pools[note.vote.voter])
  const judged = { ...weighed.value, poolId, committee }
  return accept({ ...note, judged }, weighed.unverified, `vote/${note.round}/${poolId}`)
}

function judgeCertificate(committee: Committee, note: CertificateNote): Verdict<CertificateNote> {
  const weighed = screenCertificate(committee, note.certificate)
  if (!weighed.ok) return weighed
  const judged = { weight: weighed.value.weight, committee }
  // Any quorum of a round's votes makes a valid certificate, so a node must not relay every one.
  return {
    ...accept({ ...note, judged }, weighed.unverified),
    topic: `certificate/${note.round}/${note.block}`,
  }
}

/** Decides which votes and certificates are valid, on the wire and in blocks. */
export class Judge {
  readonly #rounds: Rounds
  /** A verdict depends only on the note and the block that it names, so nodes that share a note share it. */
  readonly #verdicts = new WeakMap<Note, Verdict<Note>>()

  constructor(rounds: Rounds) {
    this.#rounds = rounds
  }

  /** A certificate is judged however late it comes, since it is the proof of a boost. */
  screen(note: Note, chain: PerasChain, nowMs: number): Verdict<Note> {
    const ahead = note.round - this.#rounds.at(nowMs)
    if (ahead > 0) return (ahead > 1 ? stale : early)('future-round', `round ${note.round} has not begun`)
    // Departure: CIP-140 keeps votes for ever. Here they count for two rounds, and then only a certificate does.
    if (ahead < -1 && note.kind === 'vote') return stale('past-round', `round ${note.round} is over`)
    const entry = chain.get(note.block)
    if (!entry) return early('unknown-block', `block ${note.block} is unknown`, note.block)
    let verdict = this.#verdicts.get(note)
    if (!verdict) {
      verdict = this.#screenAgainst(entry, note)
      this.#verdicts.set(note, verdict)
    }
    return verdict
  }

  /**
   * Whether a block in `slot` may record a certificate.
   *
   * Departure: CIP-140 gives the conditions for a block's maker only. Those that can be checked are rules of
   * validity here, and the committee is that of the recording chain, which need not hold the certified block.
   */
  recording(parent: PerasEntry, slot: number, note: CertificateNote): Verdict<CertificateNote> {
    const { recordedRound } = parent.state.overlay
    const round = this.#rounds.ofSlot(slot)
    const fault = recordingFault({ round, seenRound: note.round, recordedRound }, this.#rounds.settings)
    if (fault) {
      return invalid(
        fault,
        `a block of round ${round} records round ${note.round}, after round ${recordedRound}`,
      )
    }
    return judgeCertificate(this.#committeeOf(note.round, parent), note)
  }

  #screenAgainst(entry: PerasEntry, note: Note): Verdict<Note> {
    const { minBlockAgeSlots } = this.#rounds.settings
    const ageSlots = this.#rounds.firstSlotOf(note.round) - entry.state.slot
    if (ageSlots < minBlockAgeSlots && entry.header.height > 0n) {
      const detail = `block ${note.block} is ${ageSlots} slots old in round ${note.round}, not ${minBlockAgeSlots}`
      return invalid('block-too-young', detail)
    }
    const committee = this.#committeeOf(note.round, entry)
    return note.kind === 'vote' ? judgeVote(committee, note) : judgeCertificate(committee, note)
  }

  #committeeOf(round: number, { state }: PerasEntry): Committee {
    return this.#rounds.committeeOf(
      present(this.#rounds.epochOf(round, state), 'the round is within reach of the state'),
    )
  }
}
