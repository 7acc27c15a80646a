import { accept, type Check, invalid, type Verdict } from '@quorate/engine-api/basics'
import type { Bls } from '@quorate/praos/bls'
import { type Committee, domainTags } from './committee.js'
import type { Vote } from './format.js'

/** A voter's standing in one election. */
export interface Standing {
  readonly key: Uint8Array
  readonly seats: number
  /** Out of the committee's `totalWeight`. */
  readonly weight: bigint
}

/** A vote with what the committee makes of it. */
export interface WeighedVote extends Standing {
  readonly vote: Vote
}

/** The one rule for who may vote, and with what weight. A proof's seats are always recomputed from its hash. */
export function screenVoter(
  committee: Committee,
  voter: number,
  proof: Uint8Array | undefined,
  eligibilityBytes: Uint8Array,
): Verdict<Standing> {
  if (!committee.split.pools[voter]) {
    return invalid('unknown-voter', `there is no voter ${voter} among ${committee.split.pools.length}`)
  }
  const key = committee.keyOf(voter)
  if (!key) return invalid('keyless-voter', `voter ${voter} has no usable key`)
  if (committee.isPersistent(voter)) {
    if (proof)
      return invalid('persistent-in-lottery', `voter ${voter} is persistent and cannot vote by lottery`)
    return accept({ key, seats: 1, weight: committee.seatWeight(voter) })
  }
  if (!proof) return invalid('not-persistent', `voter ${voter} is a candidate and needs an eligibility proof`)
  const seats = committee.seatsWon(voter, proof)
  if (seats === 0) return invalid('no-seat', `the proof of voter ${voter} wins no seat`)
  const eligibility: Check = {
    scheme: domainTags.eligibility,
    keys: [key],
    message: eligibilityBytes,
    signature: proof,
  }
  return accept({ key, seats, weight: BigInt(seats) * committee.seatWeight(voter) }, [eligibility])
}

/** Applies every rule but the signatures, which it returns as `unverified`. The vote counts only if those hold. */
export function screenVote(committee: Committee, vote: Vote): Verdict<WeighedVote> {
  const standing = screenVoter(committee, vote.voter, vote.proof, committee.eligibilityBytes(vote.election))
  if (!standing.ok) return standing
  const { key, seats, weight } = standing.value
  const signed: Check = {
    scheme: domainTags.vote,
    keys: [key],
    message: committee.voteBytes(vote),
    signature: vote.signature,
  }
  return accept({ vote, key, seats, weight }, [signed, ...standing.unverified])
}

/** Verifies a verdict's signatures in one batch. */
export function conclude<V>(bls: Bls, verdict: Verdict<V>): Verdict<V> {
  if (!verdict.ok) return verdict
  const failed = verdict.unverified[bls.verify(verdict.unverified).indexOf(false)]
  if (!failed) return accept(verdict.value)
  return failed.scheme === domainTags.eligibility
    ? invalid('bad-eligibility-proof', "a proof is not its voter's for this network, epoch and election")
    : invalid('bad-signature', 'the signature does not hold for this network, epoch, election and message')
}

/** Checks one vote in full. To check many, a `Collector` is far cheaper. */
export function verifyVote(bls: Bls, committee: Committee, vote: Vote): Verdict<WeighedVote> {
  return conclude(bls, screenVote(committee, vote))
}
