import { accept, invalid, type Verdict } from '@quorate/engine-api/basics'
import { type Bls, type Signer, signatureBytes, signatureTag } from '@quorate/praos/bls'
import { type CborReader, decodeCbor, encodeCbor } from '@quorate/praos/cbor'
import { type Committee, refuseKeyless } from './committee.js'
import { checkWhole, maxUint16 } from './parameters.js'
import { hashBytes, type Profile, voteMessage } from './profile.js'
import { type LeiosVerdict, settleSignature } from './refusal.js'

/** One seat's endorsement of the endorser block that a ranking block announced. */
export interface Vote {
  /** The hash of the announcing ranking block's header. */
  readonly announcingRbHash: Uint8Array
  readonly seat: number
  readonly signature: Uint8Array
}

/** A vote with its seat's stake. */
export interface WeighedVote extends Vote {
  readonly weight: bigint
}

/** How to read CBOR: by default as Cardano's ledger does, and with `strict` only as its encoders write. */
export interface DecodeOptions {
  readonly strict?: boolean
}

/** Signs a vote for a seat. */
export function signVote(
  signer: Signer,
  announcingRbHash: Uint8Array,
  seat: number,
  profile?: Profile,
): Vote {
  checkWhole('seat', seat, 0, maxUint16)
  return {
    announcingRbHash,
    seat,
    signature: signer.sign(signatureTag, voteMessage(announcingRbHash, profile)),
  }
}

function readVote(cbor: CborReader): Vote {
  return cbor.array(() => ({
    announcingRbHash: cbor.bytes(hashBytes),
    seat: cbor.uint(maxUint16),
    signature: cbor.bytes(signatureBytes),
  }))
}

/** The CBOR of a vote: `[announcing_rb_hash, seat, signature]`. */
export function encodeVote({ announcingRbHash, seat, signature }: Vote): Uint8Array {
  return encodeCbor([announcingRbHash, seat, signature])
}

/** Reads a vote's CBOR, or refuses it as `malformed-vote`. */
export function decodeVote(bytes: Uint8Array, { strict = false }: DecodeOptions = {}): Verdict<Vote> {
  return decodeCbor(bytes, 'malformed-vote', readVote, { lenient: !strict })
}

/** Reads one or more votes laid end to end, or refuses them as `malformed-vote`. */
export function decodeVotes(bytes: Uint8Array): Verdict<Vote[]> {
  return decodeCbor(bytes, 'malformed-vote', (cbor) => cbor.sequence(() => readVote(cbor)), { lenient: true })
}

/** Every rule for a vote but its signature, which is left in `unverified` for a batch. */
export function screenVote(committee: Committee, vote: Vote): LeiosVerdict<WeighedVote> {
  const { announcingRbHash, signature } = vote
  const { profile, seats } = committee
  const seat = seats[vote.seat]
  if (seat === undefined) {
    return {
      ...invalid('unknown-seat', `there is no seat ${vote.seat} among ${seats.length}`),
      seat: vote.seat,
    }
  }
  if (seat.publicKey === undefined) return refuseKeyless('keyless-seat', seat, profile)
  const message = voteMessage(announcingRbHash, profile)
  return accept({ announcingRbHash, seat: seat.index, signature, weight: seat.stake }, [
    { scheme: signatureTag, keys: [seat.publicKey], message, signature },
  ])
}

/** Checks one vote in full. For many, a `VoteCollector` is far faster. */
export function verifyVote(bls: Bls, committee: Committee, vote: Vote): LeiosVerdict<WeighedVote> {
  const context = { hash: vote.announcingRbHash, profile: committee.profile, seat: vote.seat }
  return settleSignature(bls, screenVote(committee, vote), context)
}
