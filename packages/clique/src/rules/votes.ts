import type { Id } from '@quorate/engine-api/basics'
import { type AddressMap, entriesOf, lookUp, withEntry } from './address-map.js'

interface Tally {
  readonly count: number
  /** The block in which each signer cast its vote. */
  readonly voters: AddressMap<number>
}

/** Open votes by target. Only votes that would change something are kept, so a target's all agree. */
export type Votes = AddressMap<Tally>

/** Records the signer's vote on `target` as cast in `block`, or with `undefined` withdraws it. */
export function withVote(votes: Votes, target: Id, signer: Id, block: number | undefined): Votes {
  const tally = lookUp(votes, target)
  const hadVoted = lookUp(tally?.voters, signer) !== undefined
  if (!hadVoted && block === undefined) return votes
  const count = (tally?.count ?? 0) - Number(hadVoted) + Number(block !== undefined)
  return withEntry(
    votes,
    target,
    count > 0 ? { count, voters: withEntry(tally?.voters, signer, block) } : undefined,
  )
}

export function withoutVotesBy(votes: Votes, signer: Id): Votes {
  return entriesOf(votes).reduce((rest, { address }) => withVote(rest, address, signer, undefined), votes)
}

export function countVotes(votes: Votes, target: Id): number {
  return lookUp(votes, target)?.count ?? 0
}

/** One signer's standing vote. */
export interface CastVote {
  readonly signer: Id
  readonly block: number
}

/** The standing votes on `target`, oldest first. */
export function votesOn(votes: Votes, target: Id): CastVote[] {
  return entriesOf(lookUp(votes, target)?.voters)
    .map(({ address, value }) => ({ signer: address, block: value }))
    .sort((left, right) => left.block - right.block)
}

/** Every address with a standing vote, in ascending order. */
export function targetsOf(votes: Votes): Id[] {
  return entriesOf(votes).map(({ address }) => address)
}
