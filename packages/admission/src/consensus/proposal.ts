import { bytesToNumberLE } from '@noble/curves/utils.js'
import type { Header } from '@quorate/engine-api'
import {
  accept,
  type Id,
  invalid,
  oncePer,
  packList,
  present,
  type Verdict,
} from '@quorate/engine-api/basics'
import { type Block, contentFault, decodeBlock } from '../chain/block.js'
import { judgeTransition } from '../chain/handoff.js'
import type { ChainState } from '../chain/membership.js'
import { type Context, placeFault, type Seat } from '../committee.js'
import type { SigningKey } from '../crypto/backend.js'
import { quorateHash } from '../crypto/hash.js'
import type { Holds } from '../crypto/signatures.js'
import { Envelope, idField, signatureField, struct, u32, u64, writeAll } from '../layout.js'
import {
  decodeVoteCertificate,
  encodeVoteCertificate,
  judgeVoteCertificate,
  type VoteCertificate,
} from './finality.js'

/** A round's block, signed by that round's proposer. Departure: not AstroLune's, as it carries its block. */
export interface Proposal {
  readonly height: bigint
  readonly round: number
  readonly committeeRoot: Id
  readonly block: Block
  /**
   * For a block proposed again, the prevotes of its valid round. They travel with it because a voter that
   * equivocated may have shown them to nobody else.
   */
  readonly proof: VoteCertificate | undefined
  readonly digest: Uint8Array
  readonly signature: Uint8Array
  readonly bytes: Uint8Array
}

const envelope = new Envelope('a proposal', 'QAPROP01', {
  round: u32,
  committeeRoot: idField,
  signature: signatureField,
})
const signedField = struct({ round: u32, committeeRoot: idField, block: idField })
const drawField = struct({ genesis: idField, height: u64 })
const proposalHash = quorateHash('proposal.v1')
const drawHash = quorateHash('proposer.v1')
const firstProposer = oncePer(drawSeat)

function proposalDigest(round: number, committeeRoot: Id, block: Block, proof: Uint8Array): Uint8Array {
  return proposalHash(writeAll(signedField, [{ round, committeeRoot, block: block.header.id }]), proof)
}

/** A draw in proportion to weight that depends on the height alone, so that no block can steer it. */
function drawSeat(context: Context): number {
  const { seats, total } = context.committee
  let ticket = bytesToNumberLE(drawHash(writeAll(drawField, [context]))) % total
  return seats.findIndex(({ weight }) => {
    ticket -= weight
    return ticket < 0n
  })
}

/** Round 0 is drawn by weight. Later rounds take the next seats in turn, so each seat's round comes. */
export function proposerOf(context: Context, round: number): Seat {
  const { seats } = context.committee
  return present(seats[(firstProposer(context) + round) % seats.length])
}

export function isProposal(bytes: Uint8Array): boolean {
  return envelope.matches(bytes)
}

export function signProposal(
  key: SigningKey,
  { committeeRoot }: Context,
  round: number,
  block: Block,
  prevotes?: VoteCertificate,
): Uint8Array {
  const proof = prevotes ? encodeVoteCertificate(prevotes) : new Uint8Array()
  const signature = key.sign(proposalDigest(round, committeeRoot, block, proof))
  const { header, changes, payload } = block.parts
  return envelope.write({ round, committeeRoot, signature }, packList([header, changes, proof, payload]))
}

export function decodeProposal(bytes: Uint8Array): Verdict<Proposal> {
  const parts = envelope.split(bytes, ['header', 'changes', 'proof', 'payload'])
  if (!parts.ok) return parts
  const proof =
    parts.value.proof.length > 0 ? decodeVoteCertificate('prevote', parts.value.proof) : accept(undefined)
  if (!proof.ok) return proof
  const block = decodeBlock(parts.value)
  if (!block.ok) return block
  const fields = envelope.read(bytes)
  const digest = proposalDigest(fields.round, fields.committeeRoot, block.value, parts.value.proof)
  return accept({
    ...fields,
    height: block.value.header.height,
    block: block.value,
    proof: proof.value,
    digest,
    bytes,
  })
}

/** Every rule of a block but its finality and the application's, so that a bad change earns no prevote. */
export function judgeProposal(
  proposal: Proposal,
  parent: Header,
  state: ChainState,
  holds: Holds,
): Verdict<Seat> {
  const { round, block, proof, digest, signature } = proposal
  const { context } = state
  const fault = placeFault(proposal, context) ?? contentFault(block, parent, state)
  if (fault) return fault
  const seat = proposerOf(context, round)
  if (!holds(seat.publicKey, digest, signature))
    return invalid('bad-signature', `the signature of ${seat.id} is wrong`)
  if (proof) {
    if (proof.round >= round) return invalid('bad-valid-round', `round ${proof.round} is not before ${round}`)
    const prevoted = judgeVoteCertificate(proof, block.header.id, context, holds)
    if (!prevoted.ok) return prevoted
  } else if (block.header.author !== seat.id) {
    return invalid('wrong-author', `a new block of round ${round} must name its proposer, ${seat.id}`)
  }
  const next = judgeTransition(block, state, holds)
  return next.ok ? accept(seat) : next
}
