import type { Effect } from '@quorate/engine-api'
import { type Id, present } from '@quorate/engine-api/basics'
import { BallotBox, bitfieldBytes, signatureBytes } from '@quorate/praos/bls'
import type { PoolId } from '@quorate/praos/stake'
import { assembleCertificate, type Certificate, encodeCertificate } from '../certificate.js'
import type { Committee } from '../committee.js'
import { encodeVoteNote, type LeiosEntry, type VoteNote } from './messages.js'
import type { Terms, Timetable } from './terms.js'

/** What one node knows of the vote on one announced endorser block. */
export class Election {
  readonly entry: LeiosEntry
  readonly blob: Id
  readonly arrivedMs: number
  readonly timetable: Timetable
  readonly committee: Committee
  /** The other elections of the same slot. A pool votes in one of them at most. */
  readonly rivals: Election[] = []
  /** Whether the endorser block is valid on top of the announcing block, once that is known. */
  valid: boolean | undefined
  readonly #terms: Terms
  readonly #box: BallotBox<VoteNote>
  readonly #equivocators = new Set<PoolId>()

  constructor(terms: Terms, entry: LeiosEntry, blob: Id, arrivedMs: number) {
    this.entry = entry
    this.blob = blob
    this.arrivedMs = arrivedMs
    this.timetable = terms.timetable(entry)
    this.committee = terms.committee(entry.state.epoch)
    this.#terms = terms
    this.#box = new BallotBox(terms.network.bls)
  }

  get hasQuorum(): boolean {
    return this.#box.weight >= this.committee.quorumStake
  }

  /** Counts a verified vote, unless its pool voted for a rival first. That is reported, once. */
  count(vote: VoteNote): Effect | undefined {
    for (const rival of this.rivals) {
      const { poolId } = present(this.committee.seats[vote.seat])
      const first = rival.#voteOf(poolId)
      if (!first) continue
      if (this.#equivocators.has(poolId)) return undefined
      this.#equivocators.add(poolId)
      const detail = `pool ${poolId} voted for two blocks of slot ${this.entry.state.slot}`
      return {
        kind: 'report',
        code: 'vote-equivocation',
        detail,
        evidence: [first, vote].map(encodeVoteNote),
      }
    }
    this.#box.add(vote)
    return undefined
  }

  /** The certificate of every counted vote, if they make one. */
  certificate(): Certificate | undefined {
    return assembleCertificate(this.#terms.network.bls, this.committee, this.#box.ballots())
  }

  tally(): Effect {
    const { seats, quorumStake, totalStake } = this.committee
    // A certificate's length depends on the committee alone, so only a leader has to add up signatures.
    const blank = {
      signers: new Uint8Array(bitfieldBytes(seats.length)),
      signature: new Uint8Array(signatureBytes),
    }
    return {
      kind: 'tally',
      election: this.entry.header.id,
      weight: this.#box.weight,
      quorum: quorumStake,
      total: totalStake,
      ...(this.hasQuorum && { certificateBytes: encodeCertificate(blank).length }),
    }
  }

  #voteOf(poolId: PoolId): VoteNote | undefined {
    const index = this.committee.seatOf.get(poolId)?.index
    if (index === undefined || !this.#box.has(index)) return undefined
    return this.#box.ballots().find(({ seat }) => seat === index)
  }
}
