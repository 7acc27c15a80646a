import { accept, invalid, type Verdict } from '@quorate/engine-api/basics'
import {
  type AggregateCheck,
  type Ballot,
  type Bls,
  bitfieldBytes,
  decodeBitfield,
  encodeBitfield,
  signatureBytes,
  signatureTag,
} from '@quorate/praos/bls'
import { type CborReader, decodeCbor, encodeCbor } from '@quorate/praos/cbor'
import { formatFraction } from '@quorate/praos/exact'
import { type Committee, maxSeats, refuseKeyless } from './committee.js'
import { rulesOf, voteMessage } from './profile.js'
import { type LeiosRefusal, type LeiosVerdict, settleSignature } from './refusal.js'
import type { DecodeOptions } from './vote.js'

/** Proof that a quorum of stake voted for an endorser block. */
export interface Certificate {
  /** A bit per seat, seat 0 in the high bit of the first byte. */
  readonly signers: Uint8Array
  /** The sum of the marked seats' signatures. */
  readonly signature: Uint8Array
}

/** Who signed a certificate. */
export interface Support {
  /** In ascending order. */
  readonly seats: readonly number[]
  readonly weight: bigint
}

export function certificateItem({ signers, signature }: Certificate): unknown {
  return [signers, signature]
}

export function readCertificate(cbor: CborReader): Certificate {
  return cbor.array(() => ({
    signers: cbor.bytesUpTo(bitfieldBytes(maxSeats)),
    signature: cbor.bytes(signatureBytes),
  }))
}

/** The CBOR of a `leios_certificate`. */
export function encodeCertificate(certificate: Certificate): Uint8Array {
  return encodeCbor(certificateItem(certificate))
}

/** Reads a certificate's CBOR, or refuses it as `malformed-certificate`. */
export function decodeCertificate(
  bytes: Uint8Array,
  { strict = false }: DecodeOptions = {},
): Verdict<Certificate> {
  return decodeCbor(bytes, 'malformed-certificate', readCertificate, { lenient: !strict })
}

function refusePadding({ seats, profile }: Committee, bit: number): LeiosRefusal {
  const { other } = rulesOf(profile)
  const detail = `bit ${bit} is set beyond the ${seats.length} seats; profile ${other} would ignore it`
  return { ...invalid('padding-bit', detail), seat: bit, otherProfile: other }
}

/**
 * Every rule for a certificate but its signature, which is left in `unverified` for a batch.
 * `committee` is that of the announcing block's epoch.
 */
export function screenCertificate(
  committee: Committee,
  announcingRbHash: Uint8Array,
  { signers, signature }: Certificate,
): LeiosVerdict<Support> {
  const { profile, totalStake, quorum, quorumStake } = committee
  const message = voteMessage(announcingRbHash, profile)
  const length = bitfieldBytes(committee.seats.length)
  if (signers.length !== length) {
    const detail = `${committee.seats.length} seats need a bitfield of ${length} bytes, not ${signers.length}`
    return invalid('bitfield-length', detail)
  }
  const seats: number[] = []
  const keys: Uint8Array[] = []
  let weight = 0n
  for (const index of decodeBitfield(signers)) {
    const seat = committee.seats[index]
    if (seat === undefined) {
      if (rulesOf(profile).allowsPadding) break
      return refusePadding(committee, index)
    }
    if (seat.publicKey === undefined) return refuseKeyless('keyless-signer', seat, profile)
    seats.push(index)
    keys.push(seat.publicKey)
    weight += seat.stake
  }
  // The Blueprint page lists the quorum after the signature. The verdict is the same, and this order, which
  // is cardano-base's, spends no pairing on a certificate that is too light.
  if (weight < quorumStake) {
    const needed = `${formatFraction(quorum)} of ${totalStake} needs ${quorumStake}`
    return invalid('below-quorum', `the signers hold ${weight}, and ${needed}`)
  }
  if (seats.length === 0) return invalid('no-signers', 'the certificate marks no seat')
  const check: AggregateCheck = { scheme: signatureTag, keys, message, signature, among: committee.keys }
  return accept({ seats, weight }, [check])
}

/** Checks a certificate in full. It takes no pairing if `bls` has lately verified the signers' votes. */
export function verifyCertificate(
  bls: Bls,
  committee: Committee,
  announcingRbHash: Uint8Array,
  certificate: Certificate,
): LeiosVerdict<Support> {
  const screened = screenCertificate(committee, announcingRbHash, certificate)
  return settleSignature(bls, screened, { hash: announcingRbHash, profile: committee.profile })
}

/** The certificate of verified votes, one per seat, if they make a valid one. */
export function assembleCertificate(
  bls: Bls,
  committee: Committee,
  votes: readonly Ballot[],
): Certificate | undefined {
  const weight = votes.reduce((total, vote) => total + vote.weight, 0n)
  if (votes.length === 0 || weight < committee.quorumStake) return undefined
  const signature = bls.aggregate(votes.map((vote) => vote.signature))
  // Keys that were chosen to cancel give the identity, which no verifier accepts.
  if (!bls.isSignature(signature)) return undefined
  const seats = votes.map((vote) => vote.seat)
  return { signers: encodeBitfield(seats, committee.seats.length), signature }
}
