import { accept, type Id, invalid, toId, type Verdict } from '@quorate/engine-api/basics'
import { type Context, maxRoster, placeFault } from '../committee.js'
import type { SigningKey } from '../crypto/backend.js'
import type { CryptoOptions } from '../crypto/ed25519.js'
import { astroluneHash, quorateHash, validatorId } from '../crypto/hash.js'
import { type Fault, type Holds, verifyingNow } from '../crypto/signatures.js'
import { Envelope, writeAll } from '../layout.js'
import { type Intent, intentAt, intentFault, intentField } from './intent.js'

/** Departure: AstroLune has no removal by quorum. Ours has its own magics and domains throughout. */
export type RequestKind = 'admission' | 'removal'

/** A request to admit or remove a validator. Only this package's functions make one. */
export interface Request {
  readonly kind: RequestKind
  /** What approvals name. It covers the consent. */
  readonly id: Id
  readonly intent: Intent
  /** The id of the validator to admit or remove. */
  readonly subject: Id
  /** The candidate's signature. Empty for a removal, which needs nobody's consent. */
  readonly consent: Uint8Array
}

const formats = {
  admission: {
    envelope: new Envelope('an admission request', 'ALADRQ01', { intent: intentField }),
    consentBytes: 64,
    hash: astroluneHash('admission.request.v1'),
  },
  removal: {
    envelope: new Envelope('a removal request', 'QARMRQ01', { intent: intentField }),
    consentBytes: 0,
    hash: quorateHash('removal.request.v1'),
  },
}
const consentHash = astroluneHash('admission.consent.v1')

/** The length of an encoded request. */
export function requestBytes(kind: RequestKind): number {
  return formats[kind].envelope.size + formats[kind].consentBytes
}

/** What the candidate signs. */
export function consentDigest(intent: Intent): Uint8Array {
  return consentHash(writeAll(intentField, [intent]))
}

/** The request's one encoding. */
export function encodeRequest({
  kind,
  intent,
  consent,
}: Pick<Request, 'kind' | 'intent' | 'consent'>): Uint8Array {
  return formats[kind].envelope.write({ intent }, consent)
}

/** Whether the bytes start as a request to admit. */
export function isAdmissionRequest(bytes: Uint8Array): boolean {
  return formats.admission.envelope.matches(bytes)
}

/** Reads a request of a known kind. */
export function decodeRequestAs(kind: RequestKind, bytes: Uint8Array): Verdict<Request> {
  const { envelope, consentBytes, hash } = formats[kind]
  const refusal = envelope.refusal(bytes, consentBytes)
  if (refusal) return refusal
  const { intent } = envelope.read(bytes)
  return (
    intentFault(intent) ??
    accept({
      kind,
      id: toId(hash(bytes.subarray(envelope.size - intentField.size))),
      intent,
      subject: validatorId(intent.publicKey),
      consent: bytes.subarray(envelope.size),
    })
  )
}

/** Reads a request of either kind. This authenticates nothing: see `verifyRequest`. */
export function decodeRequest(bytes: Uint8Array): Verdict<Request> {
  return decodeRequestAs(formats.removal.envelope.matches(bytes) ? 'removal' : 'admission', bytes)
}

/** Whether the roster allows the change at all. */
function rosterFault({ kind, subject }: Request, { roster, committee }: Context): Fault {
  if (kind === 'removal') {
    if (!roster.has(subject)) return invalid('not-in-roster', `${subject} is not in the roster`)
    const last = committee.seats.length === 1 && committee.seatOf.has(subject)
    return last ? invalid('empty-committee', `${subject} holds the only seat`) : undefined
  }
  if (roster.size >= maxRoster)
    return invalid('roster-full', `the roster already has ${maxRoster} validators`)
  return roster.has(subject) ? invalid('already-in-roster', `${subject} is already in the roster`) : undefined
}

export function requestFault(request: Request, context: Context, holds: Holds): Fault {
  const { kind, intent, consent } = request
  const fault = placeFault(intent, context) ?? rosterFault(request, context)
  if (fault || kind === 'removal' || holds(intent.publicKey, consentDigest(intent), consent)) return fault
  return invalid('bad-consent', "the candidate's signature is wrong")
}

/** Checks that a request is for exactly this context, that the roster allows it, and the candidate's consent. */
export function verifyRequest(request: Request, context: Context, options?: CryptoOptions): Verdict<Request> {
  return requestFault(request, context, verifyingNow(options)) ?? accept(request)
}

function draft(kind: RequestKind, intent: Intent, consent: Uint8Array, context: Context): Verdict<Request> {
  const request = decodeRequestAs(kind, encodeRequest({ kind, intent, consent }))
  return (request.ok && rosterFault(request.value, context)) || request
}

/** A candidate's signed request to be admitted in the block at `context.height`. */
export function requestAdmission(candidate: SigningKey, context: Context): Verdict<Request> {
  const intent = intentAt(context, candidate.publicKey)
  return draft('admission', intent, candidate.sign(consentDigest(intent)), context)
}

/** A request to remove a validator in the block at `context.height`. Anyone may make one. */
export function requestRemoval(publicKey: Uint8Array, context: Context): Verdict<Request> {
  return draft('removal', intentAt(context, publicKey), new Uint8Array(), context)
}
