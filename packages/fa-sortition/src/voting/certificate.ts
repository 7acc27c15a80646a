import { accept, type Check, invalid, type Verdict } from '@quorate/engine-api/basics'
import { type Bls, bitfieldBytes, decodeBitfield } from '@quorate/praos/bls'
import { formatPercent } from '@quorate/praos/exact'
import { type Committee, domainTags } from './committee.js'
import type { Certificate } from './format.js'
import { conclude, screenVoter } from './vote.js'

/** A certificate with what the committee makes of it. Its `election` and `message` are what it certifies. */
export interface WeighedCertificate {
  readonly certificate: Certificate
  /** Out of the committee's `totalWeight`. */
  readonly weight: bigint
  readonly voters: number
  readonly lotterySeats: number
}

function listVoters(
  committee: Committee,
  { persistentVoters, lotteryVoters }: Certificate,
): Verdict<readonly { readonly voter: number; readonly proof?: Uint8Array }[]> {
  const { persistentSeats } = committee.split
  const length = bitfieldBytes(persistentSeats)
  if (persistentVoters.length !== length) {
    return invalid(
      'bad-bitmap',
      `${persistentSeats} persistent seats take ${length} bytes, not ${persistentVoters.length}`,
    )
  }
  const marked = decodeBitfield(persistentVoters)
  if ((marked.at(-1) ?? -1) >= persistentSeats)
    return invalid('bad-bitmap', 'a bit is set past the last persistent seat')
  let previous = -1
  for (const { voter } of lotteryVoters) {
    if (voter === previous) return invalid('repeated-voter', `voter ${voter} is listed twice`)
    if (voter < previous)
      return invalid('unordered-voters', `voter ${voter} is listed after voter ${previous}`)
    previous = voter
  }
  return accept([...marked.map((voter) => ({ voter })), ...lotteryVoters])
}

/**
 * Applies every rule but the signatures, which it returns as `unverified`: the aggregate, then each eligibility
 * proof. They are plain data, so those of many certificates can be batched or sent to worker threads.
 */
export function screenCertificate(
  committee: Committee,
  certificate: Certificate,
): Verdict<WeighedCertificate> {
  const listed = listVoters(committee, certificate)
  if (!listed.ok) return listed
  const eligibilityBytes = committee.eligibilityBytes(certificate.election)
  const keys: Uint8Array[] = []
  const message = committee.voteBytes(certificate)
  const checks: Check[] = [{ scheme: domainTags.vote, keys, message, signature: certificate.signature }]
  let weight = 0n
  let lotterySeats = 0
  for (const { voter, proof } of listed.value) {
    const standing = screenVoter(committee, voter, proof, eligibilityBytes)
    if (!standing.ok) return standing
    keys.push(standing.value.key)
    weight += standing.value.weight
    if (!proof) continue
    checks.push(...standing.unverified)
    lotterySeats += standing.value.seats
  }
  if (weight < committee.quorumWeight) {
    const held = formatPercent(committee.shareOf(weight), 4, 'down')
    const needed = formatPercent(committee.shareOf(committee.quorumWeight), 4, 'up')
    return invalid('below-quorum', `the votes weigh ${held} of the stake, and the quorum is ${needed}`)
  }
  return accept({ certificate, weight, voters: keys.length, lotterySeats }, checks)
}

/** Checks a certificate in full. Votes that this `bls` verified lately cost no pairing. */
export function verifyCertificate(
  bls: Bls,
  committee: Committee,
  certificate: Certificate,
): Verdict<WeighedCertificate> {
  return conclude(bls, screenCertificate(committee, certificate))
}
