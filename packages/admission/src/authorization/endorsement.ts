import { accept, type Verdict } from '@quorate/engine-api/basics'
import { Envelope, raw } from '../layout.js'
import { type Approval, approvalBytes, decodeApproval, encodeApproval } from './approval.js'
import { decodeRequest, encodeRequest, type Request } from './request.js'

/** An approval as nodes gossip it: with its request, without which nobody could tell what height it is for. */
export interface Endorsement {
  readonly approval: Approval
  readonly request: Request
}

const envelope = new Envelope('an endorsement', 'QAENDO01', { approval: raw(approvalBytes) })

export function isEndorsement(bytes: Uint8Array): boolean {
  return envelope.matches(bytes)
}

export function encodeEndorsement({ approval, request }: Endorsement): Uint8Array {
  return envelope.write({ approval: encodeApproval(approval) }, encodeRequest(request))
}

export function decodeEndorsement(bytes: Uint8Array): Verdict<Endorsement> {
  const approval = envelope.refusal(bytes, 'any') ?? decodeApproval(envelope.read(bytes).approval)
  if (!approval.ok) return approval
  const request = decodeRequest(bytes.subarray(envelope.size))
  return request.ok ? accept({ approval: approval.value, request: request.value }) : request
}
