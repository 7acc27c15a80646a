import { equalBytes, invalid, stale, type Verdict } from '@quorate/engine-api/basics'
import type { Bls } from '@quorate/praos/bls'
import type { Committee } from './committee.js'
import { VoteCount } from './count.js'
import type { Certificate, Motion, Vote } from './format.js'
import { screenVote, type WeighedVote } from './vote.js'

/** Gathers the votes for one motion, verifies them in batches and sums them as they come. */
export class Collector {
  readonly #committee: Committee
  readonly #motion: Motion
  readonly #count: VoteCount

  /** `onForged` hears of each queued vote whose signatures fail. Such a vote never blocks its voter's true one. */
  constructor(bls: Bls, committee: Committee, motion: Motion, onForged?: (vote: Vote) => void) {
    this.#committee = committee
    this.#motion = motion
    this.#count = new VoteCount(bls, committee, motion, onForged)
  }

  /** The weight of the verified votes, out of the committee's `totalWeight`. */
  get weight(): bigint {
    return this.#count.box.weight
  }

  /** Refuses a vote, or queues it for the next batch. Until then it is not known to be true, so do not relay it. */
  add(vote: Vote): Verdict<WeighedVote> {
    const { election, message } = this.#motion
    if (vote.election !== election) {
      return invalid('wrong-election', `the vote is for election ${vote.election}, not ${election}`)
    }
    if (!equalBytes(vote.message, message)) return invalid('wrong-message', 'the vote is for another message')
    const verdict = screenVote(this.#committee, vote)
    if (!verdict.ok || this.#count.add(verdict.value, verdict.unverified)) return verdict
    return stale('repeated-voter', `voter ${vote.voter} is already counted`)
  }

  /** Verifies the queued votes now, as one batch. */
  settle(): void {
    this.#count.settle()
  }

  /**
   * The certificate, once there is a quorum. It is cheap to ask after every vote, since the queue is verified only
   * when it could complete one. Lottery votes that the quorum does not need are left out, unless `everyVoter`.
   */
  certificate({ everyVoter = false }: { readonly everyVoter?: boolean } = {}): Certificate | undefined {
    if (this.#count.box.claimedWeight < this.#committee.quorumWeight) return undefined
    this.settle()
    return this.#count.certificate(everyVoter ? this.weight : undefined)
  }
}
