import { accept, fromId, type Id, invalid, type Verdict } from '@quorate/engine-api/basics'
import type { Context, Seat } from '../committee.js'
import type { SigningKey } from '../crypto/backend.js'
import type { CryptoOptions } from '../crypto/ed25519.js'
import { astroluneHash, quorateHash, validatorId } from '../crypto/hash.js'
import { type Fault, type Holds, verifyingNow } from '../crypto/signatures.js'
import { Envelope, idField, signatureField, zeroId } from '../layout.js'
import { judgeSigner, type Signed } from '../quorum.js'
import { type Request, type RequestKind, requestFault } from './request.js'

/** One incumbent's signature on one request. */
export interface Approval extends Signed {
  readonly kind: RequestKind
  readonly requestId: Id
}

const fields = { requestId: idField, voter: idField, signature: signatureField }
const formats = {
  admission: {
    envelope: new Envelope('an approval', 'ALADAP01', fields),
    hash: astroluneHash('admission.approval.v1'),
  },
  removal: {
    envelope: new Envelope('an approval', 'QARMAP01', fields),
    hash: quorateHash('removal.approval.v1'),
  },
}

export const approvalBytes: number = formats.admission.envelope.size

/** What each voter signs to approve the request, given the bytes of its id. */
export function approvalDigests({ kind, id }: Request): (voter: Uint8Array) => Uint8Array {
  const requestId = fromId(id)
  return (voter) => formats[kind].hash(requestId, voter)
}

/** The approval's one encoding. */
export function encodeApproval(approval: Approval): Uint8Array {
  return formats[approval.kind].envelope.write(approval)
}

/** Reads an approval of either kind. This authenticates nothing: see `verifyApproval`. */
export function decodeApproval(bytes: Uint8Array): Verdict<Approval> {
  const kind = formats.removal.envelope.matches(bytes) ? 'removal' : 'admission'
  const refusal = formats[kind].envelope.refusal(bytes)
  if (refusal) return refusal
  const approval = formats[kind].envelope.read(bytes)
  if (approval.requestId !== zeroId && approval.voter !== zeroId) return accept({ kind, ...approval })
  return invalid('zero-field', "the approval's request id or voter is zero")
}

export function otherRequestFault({ kind, requestId, voter }: Approval, request: Request): Fault {
  if (kind === request.kind && requestId === request.id) return undefined
  return invalid('other-request', `${voter} approves ${kind} ${requestId}, not ${request.kind} ${request.id}`)
}

export function judgeApproval(
  approval: Approval,
  request: Request,
  context: Context,
  holds: Holds,
): Verdict<Seat> {
  return (
    requestFault(request, context, holds) ??
    otherRequestFault(approval, request) ??
    judgeSigner(approval, context.committee, approvalDigests(request), holds)
  )
}

/** Checks the request and one approval of it, and returns the voter's seat. */
export function verifyApproval(
  approval: Approval,
  request: Request,
  context: Context,
  options?: CryptoOptions,
): Verdict<Seat> {
  return judgeApproval(approval, request, context, verifyingNow(options))
}

/**
 * Approves a request that holds in `context`, with a key that has a seat there. It consults no journal:
 * an operator's tool should use `openProtectedSigner` from `@quorate/admission/signer`.
 */
export function signApproval(
  key: SigningKey,
  request: Request,
  context: Context,
  options?: CryptoOptions,
): Verdict<Approval> {
  const fault = requestFault(request, context, verifyingNow(options))
  if (fault) return fault
  const voter = validatorId(key.publicKey)
  const seat = context.committee.seatOf.get(voter)
  if (!seat) return invalid('unknown-voter', `${voter} holds no seat at height ${context.height}`)
  const signature = key.sign(approvalDigests(request)(seat.idBytes))
  return accept({ kind: request.kind, requestId: request.id, voter, signature })
}
