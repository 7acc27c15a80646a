import { equalBytes, invalid, stale } from '@quorate/engine-api/basics'
import { BallotBox, type Bls } from '@quorate/praos/bls'
import { assembleCertificate, type Certificate } from './certificate.js'
import type { Committee } from './committee.js'
import type { LeiosRefusal } from './refusal.js'
import { screenVote, type Vote, type WeighedVote } from './vote.js'

/**
 * Gathers the votes for one announcing block, in any order, and verifies them in batches. A forged vote
 * never takes its seat, so the real one still counts when it comes.
 */
export class VoteCollector {
  readonly #bls: Bls
  readonly #committee: Committee
  readonly #announcingRbHash: Uint8Array
  readonly #box: BallotBox<WeighedVote>

  /** `onForged` hears of each vote whose signature fails, when its batch is verified. */
  constructor(bls: Bls, committee: Committee, announcingRbHash: Uint8Array, onForged?: (vote: Vote) => void) {
    this.#bls = bls
    this.#committee = committee
    this.#announcingRbHash = new Uint8Array(announcingRbHash)
    this.#box = new BallotBox<WeighedVote>(bls, onForged)
  }

  /** Queues a copy of a vote for the next batch, or says why not. */
  add(vote: Vote): LeiosRefusal | undefined {
    const { seat } = vote
    if (!equalBytes(vote.announcingRbHash, this.#announcingRbHash)) {
      return { ...invalid('wrong-block', `the vote of seat ${seat} is for another announcing block`), seat }
    }
    const counted = this.#box.get(seat)
    if (counted) {
      // A key has only one signature of a message, so any other is forged.
      return equalBytes(counted.signature, vote.signature)
        ? { ...stale('repeated-vote', `seat ${seat} is already counted`), seat }
        : { ...invalid('bad-signature', `seat ${seat} is already counted, with another signature`), seat }
    }
    // A decoded vote is a view of its input, which the caller may fill again before the batch is verified.
    const copy = { announcingRbHash: this.#announcingRbHash, seat, signature: new Uint8Array(vote.signature) }
    const screened = screenVote(this.#committee, copy)
    if (!screened.ok) return screened
    this.#box.add(screened.value, screened.unverified)
    return undefined
  }

  /** Verifies the queued votes now, and gives the number and stake of the seats counted so far. */
  tally(): { readonly votes: number; readonly weight: bigint } {
    this.#box.settle()
    return { votes: this.#box.size, weight: this.#box.weight }
  }

  /**
   * The certificate of every valid vote so far, once they reach the quorum. It is cheap to ask after each
   * vote: nothing is verified until the queued votes could be enough.
   */
  certificate(): Certificate | undefined {
    const { quorumStake } = this.#committee
    if (this.#box.claimedWeight < quorumStake || this.tally().weight < quorumStake) return undefined
    return assembleCertificate(this.#bls, this.#committee, this.#box.ballots())
  }
}
