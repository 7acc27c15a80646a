import { accept, type Id, invalid, type Verdict } from '@quorate/engine-api/basics'
import { type Context, placeFault, type Seat } from '../committee.js'
import type { SigningKey } from '../crypto/backend.js'
import type { CryptoOptions } from '../crypto/ed25519.js'
import { astroluneHash } from '../crypto/hash.js'
import { type Holds, verifyingNow } from '../crypto/signatures.js'
import { Envelope, idField, signatureField, u8, u32, u64, zeroId } from '../layout.js'
import { judgeSigner, type Signed } from '../quorum.js'

/** The two votes of a round. */
export type Phase = 'prevote' | 'precommit'

/** What every voter on one side of a vote signs. It omits the genesis, so networks need distinct chain ids. */
export interface Ballot {
  readonly chainId: number
  readonly height: bigint
  readonly round: number
  readonly phase: Phase
  /** `undefined` is a vote for nil. */
  readonly block: Id | undefined
  readonly committeeRoot: Id
}

/** One validator's prevote or precommit. */
export interface Vote extends Ballot, Signed {
  /** What the voter signed. */
  readonly digest: Uint8Array
  readonly bytes: Uint8Array
}

const phases: readonly Phase[] = ['prevote', 'precommit']
const voteHash = astroluneHash('vote.v1')
const envelope = new Envelope('a vote', 'ALVT\x01\0\0\0', {
  chainId: u32,
  height: u64,
  round: u32,
  phase: u8,
  hasBlock: u8,
  block: idField,
  committeeRoot: idField,
})
const signatureOffset = envelope.size + idField.size
export const voteBytes = signatureOffset + signatureField.size

function encodeBallot(ballot: Ballot, tail?: Uint8Array): Uint8Array {
  const { block, phase } = ballot
  return envelope.write(
    { ...ballot, phase: phases.indexOf(phase), hasBlock: block ? 1 : 0, block: block ?? zeroId },
    tail,
  )
}

/** What each voter signs to cast the ballot, given the bytes of its id. */
export function voteDigests(ballot: Ballot): (voter: Uint8Array) => Uint8Array {
  const bytes = encodeBallot(ballot)
  return (voter) => voteHash(bytes, voter)
}

export function isVote(bytes: Uint8Array): boolean {
  return envelope.matches(bytes)
}

/** Signs a ballot for the seat that `key` holds, and returns the encoded vote. */
export function signVote(key: SigningKey, seat: Seat, ballot: Ballot): Uint8Array {
  const bytes = encodeBallot(ballot, new Uint8Array(voteBytes - envelope.size))
  bytes.set(seat.idBytes, envelope.size)
  bytes.set(key.sign(voteHash(bytes.subarray(0, signatureOffset))), signatureOffset)
  return bytes
}

/** Reads a vote. This authenticates nothing: see `verifyVote`. */
export function decodeVote(bytes: Uint8Array): Verdict<Vote> {
  const refusal = envelope.refusal(bytes, voteBytes - envelope.size)
  if (refusal) return refusal
  const fields = envelope.read(bytes)
  const phase = phases[fields.phase]
  if (!phase || fields.hasBlock > 1 || (fields.hasBlock === 0 && fields.block !== zeroId)) {
    return invalid('non-canonical', "the vote's phase or block flag has no meaning")
  }
  return accept({
    chainId: fields.chainId,
    height: fields.height,
    round: fields.round,
    phase,
    block: fields.hasBlock ? fields.block : undefined,
    committeeRoot: fields.committeeRoot,
    voter: idField.read(bytes, envelope.size),
    signature: signatureField.read(bytes, signatureOffset),
    digest: voteHash(bytes.subarray(0, signatureOffset)),
    bytes,
  })
}

export function judgeVote(vote: Vote, context: Context, holds: Holds): Verdict<Seat> {
  return placeFault(vote, context) ?? judgeSigner(vote, context.committee, () => vote.digest, holds)
}

/** Checks a vote of the context's height, and returns the voter's seat. */
export function verifyVote(vote: Vote, context: Context, options?: CryptoOptions): Verdict<Seat> {
  return judgeVote(vote, context, verifyingNow(options))
}
