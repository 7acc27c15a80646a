import { equalBytes, QuorateError } from '@quorate/engine-api/basics'
import type { Signer } from '@quorate/praos/bls'
import type { PoolId } from '@quorate/praos/stake'
import { type Committee, domainTags } from './committee.js'
import type { Motion, Vote } from './format.js'

/** A pool's seats in one election. */
export interface Draw {
  readonly election: bigint
  readonly seats: number
  /** The eligibility proof, which a persistent pool does not need. Keep it secret until the election. */
  readonly proof?: Uint8Array
}

/** One pool's part in one epoch's elections. It does not stop you from voting twice in one of them. */
export class PoolVoter {
  readonly #committee: Committee
  readonly #signer: Signer
  readonly #voter: number
  readonly #scheduled = new Map<bigint, Draw>()

  /** Throws `unknown-pool` for a pool with no stake, and `wrong-key` unless the committee lists this signer's key. */
  constructor(committee: Committee, poolId: PoolId, signer: Signer) {
    const voter = committee.voterOf(poolId)
    if (voter === undefined)
      throw new QuorateError('unknown-pool', `pool ${poolId} has no stake in this epoch`)
    const key = committee.keyOf(voter)
    if (!key || !equalBytes(key, signer.publicKey)) {
      const listed = key ? 'another key' : 'no usable key (see proveKeys)'
      throw new QuorateError('wrong-key', `the committee has ${listed} for pool ${poolId}`)
    }
    this.#committee = committee
    this.#signer = signer
    this.#voter = voter
  }

  /** The pool's seats in an election, which may be none. */
  draw(election: bigint): Draw {
    if (this.#committee.isPersistent(this.#voter)) return { election, seats: 1 }
    const known = this.#scheduled.get(election)
    if (known) return known
    const proof = this.#signer.sign(domainTags.eligibility, this.#committee.eligibilityBytes(election))
    return { election, seats: this.#committee.seatsWon(this.#voter, proof), proof }
  }

  /** Those of the coming elections in which the pool has a seat. Their proofs are kept for `vote`. */
  schedule(elections: Iterable<bigint>): Draw[] {
    const won: Draw[] = []
    for (const election of elections) {
      const draw = this.draw(election)
      if (draw.seats === 0) continue
      this.#scheduled.set(election, draw)
      won.push(draw)
    }
    return won
  }

  /** The pool's vote, or `undefined` if it has no seat in this election. */
  vote({ election, message }: Motion): Vote | undefined {
    const signed = this.#committee.voteBytes({ election, message })
    const { seats, proof } = this.draw(election)
    if (seats === 0) return undefined
    return {
      election,
      message,
      voter: this.#voter,
      proof,
      signature: this.#signer.sign(domainTags.vote, signed),
    }
  }
}
