import { accept, invalid, type Verdict } from '@quorate/engine-api/basics'
import { type Context, maxRoster } from '../committee.js'
import type { CryptoOptions } from '../crypto/ed25519.js'
import { type Holds, verifyingNow } from '../crypto/signatures.js'
import { Envelope, raw, u8 } from '../layout.js'
import {
  byVoter,
  decodeSignatures,
  encodeSignatures,
  judgeQuorum,
  type Signed,
  shapeFault,
  signedBytes,
  sizeFault,
} from '../quorum.js'
import { type Approval, approvalDigests, otherRequestFault } from './approval.js'
import { decodeRequestAs, encodeRequest, type Request, requestBytes, requestFault } from './request.js'

/** A request with its approvals, by ascending voter id. */
export interface Certificate {
  readonly request: Request
  readonly approvals: readonly Signed[]
}

const envelopes = {
  admission: new Envelope('a certificate', 'ALADCT01', {
    request: raw(requestBytes('admission')),
    count: u8,
  }),
  removal: new Envelope('a certificate', 'QARMCT01', { request: raw(requestBytes('removal')), count: u8 }),
}

/** The length of a certificate that every seat of a full committee has signed. */
export const maxCertificateBytes: number = envelopes.admission.size + maxRoster * signedBytes

/** Whether the bytes start as a certificate of either kind. */
export function isCertificate(bytes: Uint8Array): boolean {
  return envelopes.admission.matches(bytes) || envelopes.removal.matches(bytes)
}

/** The certificate's one encoding. */
export function encodeCertificate({ request, approvals }: Certificate): Uint8Array {
  const fields = { request: encodeRequest(request), count: approvals.length }
  return envelopes[request.kind].write(fields, encodeSignatures(approvals))
}

/** Reads a certificate of either kind. This authenticates nothing: see `verifyCertificate`. */
export function decodeCertificate(bytes: Uint8Array): Verdict<Certificate> {
  if (bytes.length > maxCertificateBytes) {
    return invalid(
      'too-large',
      `expected a certificate of at most ${maxCertificateBytes} bytes, got ${bytes.length}`,
    )
  }
  const kind = envelopes.removal.matches(bytes) ? 'removal' : 'admission'
  const envelope = envelopes[kind]
  const refusal = envelope.refusal(bytes, 'any')
  if (refusal) return refusal
  const fields = envelope.read(bytes)
  const request =
    sizeFault(fields.count, bytes.length - envelope.size) ?? decodeRequestAs(kind, fields.request)
  if (!request.ok) return request
  const approvals = decodeSignatures(bytes, envelope.size)
  return approvals.ok ? accept({ request: request.value, approvals: approvals.value }) : approvals
}

export function judgeCertificate(
  { request, approvals }: Certificate,
  context: Context,
  holds: Holds,
): Verdict<bigint> {
  return (
    shapeFault(approvals) ??
    requestFault(request, context, holds) ??
    judgeQuorum(approvals, context.committee, approvalDigests(request), holds)
  )
}

/**
 * Checks the request and every approval, and returns the approving weight if it is strictly more than two
 * thirds of the committee's. That is authorization only: it does not show inclusion or activation.
 */
export function verifyCertificate(
  certificate: Certificate,
  context: Context,
  options?: CryptoOptions,
): Verdict<bigint> {
  return judgeCertificate(certificate, context, verifyingNow(options))
}

/** Makes a verified certificate from approvals in any order. A repeated voter is refused. */
export function assembleCertificate(
  request: Request,
  approvals: readonly Approval[],
  context: Context,
  options?: CryptoOptions,
): Verdict<Certificate> {
  for (const approval of approvals) {
    const fault = otherRequestFault(approval, request)
    if (fault) return fault
  }
  const certificate = {
    request,
    approvals: byVoter(approvals).map(({ voter, signature }) => ({ voter, signature })),
  }
  const verdict = verifyCertificate(certificate, context, options)
  return verdict.ok ? accept(certificate) : verdict
}
