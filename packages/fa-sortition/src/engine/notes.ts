import { accept, type Id, invalid, toId, type Verdict } from '@quorate/engine-api/basics'
import type { PraosChain, PraosEntry } from '@quorate/praos'
import type { PoolId } from '@quorate/praos/stake'
import type { Committee } from '../voting/committee.js'
import {
  type Certificate,
  decodeCertificate,
  decodeVote,
  isCertificateLayout,
  type Motion,
  type Vote,
} from '../voting/format.js'
import type { WeighedVote } from '../voting/vote.js'
import type { PerasSettings } from './settings.js'

/** A motion as the engine reads it: the election is a round, and the message a block's id. */
interface Subject {
  readonly round: number
  readonly block: Id
  /** The vote or certificate, without the frame of a message. */
  readonly bytes: Uint8Array
}

/** A vote on the wire. `screen` fills in `judged`. */
export interface VoteNote extends Subject {
  readonly kind: 'vote'
  readonly vote: Vote
  readonly judged?: WeighedVote & { readonly poolId: PoolId; readonly committee: Committee }
}

/** A certificate on the wire or in a block. `screen` fills in `judged`. */
export interface CertificateNote extends Subject {
  readonly kind: 'certificate'
  readonly certificate: Certificate
  readonly judged?: { readonly weight: bigint; readonly committee: Committee }
}

/** What the engine adds to the Praos base. */
export interface PerasParts {
  settings: PerasSettings
  /** The certificate that a block records. */
  extension: CertificateNote | null
  /** The round of the newest certificate recorded on the chain. */
  state: { readonly recordedRound: number }
  note: VoteNote | CertificateNote
}

export type PerasChain = PraosChain<PerasParts>
export type PerasEntry = PraosEntry<PerasParts>

/** Keeps a round's first slot an exact number, however long rounds are. */
const maxRound = 2n ** 29n
const blockIdBytes = 32

function readSubject({ election, message }: Motion, bytes: Uint8Array): Verdict<Subject> {
  if (election < 1n || election > maxRound)
    return invalid('bad-round', `expected a round from 1 to ${maxRound}, got ${election}`)
  if (message.length !== blockIdBytes) {
    return invalid('bad-block-id', `expected a block id of ${blockIdBytes} bytes, got ${message.length}`)
  }
  return accept({ round: Number(election), block: toId(message), bytes })
}

export function decodeCertificateNote(bytes: Uint8Array): Verdict<CertificateNote> {
  const certificate = decodeCertificate(bytes)
  if (!certificate.ok) return certificate
  const subject = readSubject(certificate.value, bytes)
  return subject.ok
    ? accept({ kind: 'certificate', certificate: certificate.value, ...subject.value })
    : subject
}

export function decodeNote(bytes: Uint8Array): Verdict<PerasParts['note']> {
  if (isCertificateLayout(bytes)) return decodeCertificateNote(bytes)
  const vote = decodeVote(bytes)
  if (!vote.ok) return vote
  const subject = readSubject(vote.value, bytes)
  return subject.ok ? accept({ kind: 'vote', vote: vote.value, ...subject.value }) : subject
}
