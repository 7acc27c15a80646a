import { accept, fromId, type Id, toId, type Verdict } from '@quorate/engine-api/basics'
import { type BlobReference, frameNote, type PraosChain, type PraosEntry } from '@quorate/praos'
import { decodeCbor, encodeCbor } from '@quorate/praos/cbor'
import { type Certificate, certificateItem, readCertificate } from '../certificate.js'
import { maxUint32 } from '../parameters.js'
import { hashBytes } from '../profile.js'
import { decodeVote, encodeVote, type Vote, type WeighedVote } from '../vote.js'
import type { LeiosSettings } from './settings.js'

/** What Leios adds to a ranking block. */
export interface Extension {
  /** For the endorser block that the parent announced. */
  readonly certificate?: Certificate
  /** Departure: an endorser block holds its transactions, where Cardano's holds references to them. */
  readonly announcement?: BlobReference
}

/** A vote on the wire. Its weight is zero until it is screened. */
export interface VoteNote extends WeighedVote {
  readonly kind: 'vote'
  /** `announcingRbHash` as an id. */
  readonly block: Id
}

/** The types that Leios adds to the Praos base. */
export interface LeiosParts {
  settings: LeiosSettings
  extension: Extension
  state: null
  note: VoteNote
}

export type LeiosEntry = PraosEntry<LeiosParts>
export type LeiosChain = PraosChain<LeiosParts>

/** `[certificate | null, [eb_hash, eb_size] | null]`, or no bytes at all for neither. */
export function encodeExtension({ certificate, announcement }: Extension): Uint8Array {
  if (!certificate && !announcement) return new Uint8Array()
  return encodeCbor([
    certificate ? certificateItem(certificate) : null,
    announcement ? [fromId(announcement.hash), announcement.size] : null,
  ])
}

export function decodeExtension(bytes: Uint8Array): Verdict<Extension> {
  if (bytes.length === 0) return accept({})
  return decodeCbor(bytes, 'malformed-block', (cbor) =>
    cbor.array(() => {
      const readAnnouncement = (): BlobReference => ({
        hash: toId(cbor.bytes(hashBytes)),
        size: cbor.uint(maxUint32),
      })
      const certificate = cbor.nullable(() => readCertificate(cbor)) ?? undefined
      const announcement = cbor.nullable(() => cbor.array(readAnnouncement)) ?? undefined
      return certificate || announcement
        ? { certificate, announcement }
        : cbor.fail('a certificate or an announcement')
    }),
  )
}

/** A vote as a message: Cardano's CBOR in the base's frame. */
export function encodeVoteNote(vote: Vote): Uint8Array {
  return frameNote(encodeVote(vote))
}

export function decodeVoteNote(bytes: Uint8Array): Verdict<VoteNote> {
  const vote = decodeVote(bytes, { strict: true })
  if (!vote.ok) return vote
  return accept({ ...vote.value, kind: 'vote', block: toId(vote.value.announcingRbHash), weight: 0n })
}
