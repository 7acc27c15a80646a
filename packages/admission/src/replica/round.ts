import type { Id } from '@quorate/engine-api'
import type { Committee, Seat } from '../committee.js'
import type { VoteCertificate } from '../consensus/finality.js'
import type { Proposal } from '../consensus/proposal.js'
import type { Vote } from '../consensus/vote.js'
import { byVoter } from '../quorum.js'

/** How many different messages of one step are kept from a seat that equivocates. */
const variantsKept = 4

/** The votes for one block, or for nil. */
export interface Side {
  readonly block: Id | undefined
  readonly votes: Vote[]
  weight: bigint
}

/**
 * The votes of one phase of one round. A seat that equivocates counts on each side that it took. That is
 * safe: two quorums still share more than a third of the weight, and so an honest seat.
 */
export class Poll {
  readonly #committee: Committee
  readonly #sides = new Map<Id | undefined, Side>()
  readonly #cast: Vote[][] = []
  /** The first side to reach a quorum. */
  winner: Side | undefined

  constructor(committee: Committee) {
    this.#committee = committee
  }

  /** The greatest weight behind any one block. */
  get bestWeight(): bigint {
    let best = 0n
    for (const { block, weight } of this.#sides.values()) if (block && weight > best) best = weight
    return best
  }

  /** Counts a vote once. The first time that its seat contradicts itself, gives the earlier vote. */
  add(vote: Vote, seat: Seat): Vote | undefined {
    const cast = this.#cast[seat.index] ?? []
    if (cast.length === variantsKept || cast.some(({ block }) => block === vote.block)) return undefined
    cast.push(vote)
    this.#cast[seat.index] = cast
    const side = this.#sides.get(vote.block) ?? { block: vote.block, votes: [], weight: 0n }
    this.#sides.set(vote.block, side)
    side.votes.push(vote)
    side.weight += seat.weight
    if (side.weight >= this.#committee.quorum) this.winner ??= side
    return cast.length === 2 ? cast[0] : undefined
  }

  /** The quorum for a block, if there is one. */
  certificate(): VoteCertificate | undefined {
    const [vote] = this.winner?.votes ?? []
    if (!this.winner || !vote?.block) return undefined
    const { chainId, height, round, phase, committeeRoot, block } = vote
    return { chainId, height, round, phase, committeeRoot, block, signatures: byVoter(this.winner.votes) }
  }
}

/** What was heard of one round. */
export class Round {
  /** In order of arrival. More than one is an equivocation. */
  readonly proposals: Proposal[] = []
  readonly prevote: Poll
  readonly precommit: Poll

  constructor(committee: Committee) {
    this.prevote = new Poll(committee)
    this.precommit = new Poll(committee)
  }

  /** Keeps a proposal once. The first time that the proposer contradicts itself, gives the earlier one. */
  propose(proposal: Proposal): Proposal | undefined {
    const { proposals } = this
    const known = proposals.some(({ block }) => block.header.id === proposal.block.header.id)
    if (known || proposals.length === variantsKept) return undefined
    return proposals.push(proposal) === 2 ? proposals[0] : undefined
  }
}
