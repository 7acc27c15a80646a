import { type Accepted, accept, invalid, present, type Refusal } from '@quorate/engine-api/basics'
import type { Bls } from '@quorate/praos/bls'
import { type Profile, rulesOf, voteMessage } from './profile.js'

/** A refusal with the seat concerned, if there is one. */
export interface LeiosRefusal extends Refusal {
  readonly seat?: number
  /** The other profile, if the rule that failed would pass under it. */
  readonly otherProfile?: Profile
}

/** The answer to a vote, certificate or block. */
export type LeiosVerdict<V> = Accepted<V> | LeiosRefusal

/** Verifies the one signature that screening left over, and says why it fails. */
export function settleSignature<V>(
  bls: Bls,
  screened: LeiosVerdict<V>,
  { hash, profile, seat }: { readonly hash: Uint8Array; readonly profile: Profile; readonly seat?: number },
): LeiosVerdict<V> {
  if (!screened.ok) return screened
  const check = present(screened.unverified[0])
  if (bls.verify([check])[0]) return accept(screened.value)
  const refuse = (detail: string): LeiosRefusal => ({ ...invalid('bad-signature', detail), seat })
  if (!bls.isSignature(check.signature))
    return refuse('the signature is the identity, or no point of the group')
  const { other, signs } = rulesOf(profile)
  if (bls.verify([{ ...check, message: voteMessage(hash, other) }])[0]) {
    const detail = `the signature is over ${rulesOf(other).signs}, as in profile ${other}; profile ${profile} wants ${signs}`
    return { ...refuse(detail), otherProfile: other }
  }
  const signer = seat === undefined ? 'the marked seats' : `seat ${seat}`
  return refuse(`the signature is not that of ${signer} for this announcing block`)
}
