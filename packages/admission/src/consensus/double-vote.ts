import { accept, invalid, type Verdict } from '@quorate/engine-api/basics'
import { Envelope, raw } from '../layout.js'
import { decodeVote, type Vote, voteBytes } from './vote.js'

/** Two different votes by one voter in one phase of one round: nil, or else the lower block id, first. */
export interface DoubleVote {
  readonly first: Vote
  readonly second: Vote
}

const envelope = new Envelope('a double vote', 'ALDV\x01\0\0\0', {
  first: raw(voteBytes),
  second: raw(voteBytes),
})
const slot = ['chainId', 'height', 'round', 'phase', 'committeeRoot', 'voter'] as const

function ascends(first: Vote, second: Vote): boolean {
  return (first.block ?? '') < (second.block ?? '')
}

export function isDoubleVote(bytes: Uint8Array): boolean {
  return envelope.matches(bytes)
}

/** The one encoding of two conflicting votes, given in either order. */
export function encodeDoubleVote(one: Vote, other: Vote): Uint8Array {
  const [first, second] = ascends(one, other) ? [one, other] : [other, one]
  return envelope.write({ first: first.bytes, second: second.bytes })
}

/** Reads two votes that conflict. Their signatures are not checked. */
export function decodeDoubleVote(bytes: Uint8Array): Verdict<DoubleVote> {
  const refusal = envelope.refusal(bytes)
  if (refusal) return refusal
  const fields = envelope.read(bytes)
  const first = decodeVote(fields.first)
  if (!first.ok) return first
  const second = decodeVote(fields.second)
  if (!second.ok) return second
  if (
    first.value.block === second.value.block ||
    slot.some((name) => first.value[name] !== second.value[name])
  ) {
    return invalid('no-conflict', 'expected two different votes by one voter in one phase of one round')
  }
  if (!ascends(first.value, second.value)) return invalid('non-canonical', 'the two votes are out of order')
  return accept({ first: first.value, second: second.value })
}
