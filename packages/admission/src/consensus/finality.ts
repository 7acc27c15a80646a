import { accept, type Id, invalid, type Verdict } from '@quorate/engine-api/basics'
import { type Context, placeFault } from '../committee.js'
import type { CryptoOptions } from '../crypto/ed25519.js'
import { type Holds, verifyingNow } from '../crypto/signatures.js'
import { Envelope, idField, u32, u64 } from '../layout.js'
import {
  decodeSignatures,
  encodeSignatures,
  judgeQuorum,
  type Signed,
  shapeFault,
  sizeFault,
} from '../quorum.js'
import { type Ballot, type Phase, voteDigests } from './vote.js'

/**
 * Votes for one block in one round, by ascending voter id. A quorum of precommits is a finality certificate;
 * a quorum of prevotes is what a validator locks on.
 */
export interface VoteCertificate extends Ballot {
  readonly block: Id
  readonly signatures: readonly Signed[]
}

const fields = { chainId: u32, height: u64, round: u32, committeeRoot: idField, block: idField, count: u32 }
const envelopes = {
  precommit: new Envelope('a finality certificate', 'ALFC\x01\0\0\0', fields),
  // Departure: AstroLune's prevote proof lists whole votes. Ours has the finality certificate's layout.
  prevote: new Envelope('a prevote certificate', 'QAPVCT01', fields),
}

/** The certificate's one encoding. */
export function encodeVoteCertificate(certificate: VoteCertificate): Uint8Array {
  const { phase, signatures } = certificate
  return envelopes[phase].write({ ...certificate, count: signatures.length }, encodeSignatures(signatures))
}

export function decodeVoteCertificate(phase: Phase, bytes: Uint8Array): Verdict<VoteCertificate> {
  const envelope = envelopes[phase]
  const refusal = envelope.refusal(bytes, 'any')
  if (refusal) return refusal
  const { count, ...ballot } = envelope.read(bytes)
  const signatures = sizeFault(count, bytes.length - envelope.size) ?? decodeSignatures(bytes, envelope.size)
  return signatures.ok ? accept({ ...ballot, phase, signatures: signatures.value }) : signatures
}

/** Reads a finality certificate. This authenticates nothing: see `verifyFinality`. */
export function decodeFinality(bytes: Uint8Array): Verdict<VoteCertificate> {
  return decodeVoteCertificate('precommit', bytes)
}

export function judgeVoteCertificate(
  certificate: VoteCertificate,
  block: Id,
  context: Context,
  holds: Holds,
): Verdict<bigint> {
  if (certificate.block !== block) {
    return invalid('wrong-block', `expected votes for ${block}, got votes for ${certificate.block}`)
  }
  return (
    shapeFault(certificate.signatures) ??
    placeFault(certificate, context) ??
    judgeQuorum(certificate.signatures, context.committee, voteDigests(certificate), holds)
  )
}

/** Checks that a quorum of the context's committee precommitted `block`, and returns their weight. */
export function verifyFinality(
  certificate: VoteCertificate,
  block: Id,
  context: Context,
  options?: CryptoOptions,
): Verdict<bigint> {
  return judgeVoteCertificate({ ...certificate, phase: 'precommit' }, block, context, verifyingNow(options))
}
