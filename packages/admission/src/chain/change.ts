// The four ways in which a block changes the membership, each judged alone.
import { accept, type Id, invalid, type Verdict } from '@quorate/engine-api/basics'
import {
  type Certificate,
  decodeCertificate,
  isCertificate,
  judgeCertificate,
} from '../authorization/certificate.js'
import { placeFault } from '../committee.js'
import { type DoubleVote, decodeDoubleVote, isDoubleVote } from '../consensus/double-vote.js'
import type { Fault, Holds } from '../crypto/signatures.js'
import { type ChainState, findMember } from './membership.js'
import { decodeReadiness, isReadiness, type Readiness, readinessFault } from './readiness.js'

/** A change of one validator's membership, with its justification. */
export type Change = {
  readonly subject: Id
  /** The height that its signatures name. */
  readonly height: bigint
  readonly bytes: Uint8Array
} & (
  | { readonly kind: 'admission' | 'removal'; readonly certificate: Certificate }
  | { readonly kind: 'readiness'; readonly readiness: Readiness }
  | { readonly kind: 'double-vote'; readonly doubleVote: DoubleVote }
)

/** Whether a quorum approved the change, which then counts at one height only. */
export function isCertified(change: Change): boolean {
  return 'certificate' in change
}

export function isChange(bytes: Uint8Array): boolean {
  return isCertificate(bytes) || isReadiness(bytes) || isDoubleVote(bytes)
}

export function decodeChange(source: Uint8Array): Verdict<Change> {
  // A copy, so that a member's key does not keep the whole block that admitted it in memory.
  const bytes = new Uint8Array(source)
  if (isReadiness(bytes)) {
    const verdict = decodeReadiness(bytes)
    if (!verdict.ok) return verdict
    const readiness = verdict.value
    return accept({
      kind: 'readiness',
      subject: readiness.validator,
      height: readiness.height,
      bytes,
      readiness,
    })
  }
  if (isDoubleVote(bytes)) {
    const verdict = decodeDoubleVote(bytes)
    if (!verdict.ok) return verdict
    const { voter, height } = verdict.value.first
    return accept({ kind: 'double-vote', subject: voter, height, bytes, doubleVote: verdict.value })
  }
  const verdict = decodeCertificate(bytes)
  if (!verdict.ok) return verdict
  const { kind, subject, intent } = verdict.value.request
  return accept({ kind, subject, height: intent.height, bytes, certificate: verdict.value })
}

function doubleVoteFault(
  { first, second }: DoubleVote,
  { membership, context }: ChainState,
  holds: Holds,
): Fault {
  const { chainId, height, voter } = first
  const fault = placeFault({ chainId }, context)
  if (fault) return fault
  const member = findMember(membership, voter)
  if (!member) return invalid('not-in-roster', `${voter} is not in the roster`)
  // A key that the quorum has admitted again is not removed a second time for the same offence.
  if (height <= member.admittedAt || height > context.height) {
    return invalid('evidence-expired', `${voter} was no member at height ${height}`)
  }
  if ([first, second].every(({ digest, signature }) => holds(member.publicKey, digest, signature)))
    return undefined
  return invalid('bad-signature', `a signature of ${voter} is wrong`)
}

/** Whether the block after `state` could hold this change, were it the only one and were there room. */
export function changeFault(change: Change, state: ChainState, holds: Holds): Fault {
  if (change.kind === 'readiness') return readinessFault(change.readiness, state, holds)
  if (change.kind === 'double-vote') return doubleVoteFault(change.doubleVote, state, holds)
  const verdict = judgeCertificate(change.certificate, state.context, holds)
  return verdict.ok ? undefined : verdict
}
