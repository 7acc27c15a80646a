// The list of signatures that ends a certificate, of approvals or of votes.
import { accept, type Id, invalid, type Verdict } from '@quorate/engine-api/basics'
import { type Committee, maxRoster, type Seat } from './committee.js'
import type { Fault, Holds } from './crypto/signatures.js'
import { idField, readAll, signatureField, struct, writeAll, zeroId } from './layout.js'

/** One voter's signature in a certificate. */
export interface Signed {
  readonly voter: Id
  readonly signature: Uint8Array
}

const signedField = struct<Signed>({ voter: idField, signature: signatureField })
export const signedBytes = signedField.size

/** The signatures in the order that a certificate stores them. */
export function byVoter<S extends Signed>(signatures: readonly S[]): S[] {
  return signatures.toSorted(
    (left, right) => Number(left.voter > right.voter) - Number(left.voter < right.voter),
  )
}

export function encodeSignatures(signatures: readonly Signed[]): Uint8Array {
  return writeAll(signedField, signatures)
}

function countFault(count: number): Fault {
  if (count >= 1 && count <= maxRoster) return undefined
  return invalid('signature-count', `expected 1 to ${maxRoster} signatures, got ${count}`)
}

/** Whether `count` signatures are allowed, and fill exactly `length` bytes. Allocates nothing. */
export function sizeFault(count: number, length: number): Fault {
  if (length === count * signedBytes) return countFault(count)
  const detail = `expected ${count * signedBytes} bytes for ${count} signatures, got ${length}`
  return countFault(count) ?? invalid('wrong-length', detail)
}

/** Whether the list is of an allowed length and ascends strictly, so that no voter counts twice. */
export function shapeFault(signatures: readonly Signed[]): Fault {
  let previous: Id = zeroId
  for (const { voter } of signatures) {
    if (voter === zeroId) return invalid('zero-field', 'a voter is zero')
    if (voter === previous) return invalid('duplicate-voter', `${voter} signs twice`)
    if (voter < previous) return invalid('unsorted-voters', `${voter} follows the higher id ${previous}`)
    previous = voter
  }
  return countFault(signatures.length)
}

/** Reads the signatures from `offset` on. The caller has seen no `sizeFault`. */
export function decodeSignatures(bytes: Uint8Array, offset: number): Verdict<Signed[]> {
  const signatures = readAll(signedField, bytes, offset)
  return shapeFault(signatures) ?? accept(signatures)
}

/** The seat of a voter whose signature over `digestOf` its id holds. */
export function judgeSigner(
  { voter, signature }: Signed,
  committee: Committee,
  digestOf: (voter: Uint8Array) => Uint8Array,
  holds: Holds,
): Verdict<Seat> {
  const seat = committee.seatOf.get(voter)
  if (!seat) return invalid('unknown-voter', `${voter} holds no seat`)
  if (holds(seat.publicKey, digestOf(seat.idBytes), signature)) return accept(seat)
  return invalid('bad-signature', `the signature of ${voter} is wrong`)
}

/**
 * The weight of a quorum of distinct signers. Signatures beyond the quorum are checked too: an unchecked
 * one could later be held against a validator that never made it.
 */
export function judgeQuorum(
  signatures: readonly Signed[],
  committee: Committee,
  digestOf: (voter: Uint8Array) => Uint8Array,
  holds: Holds,
): Verdict<bigint> {
  let weight = 0n
  for (const signed of signatures) {
    const seat = judgeSigner(signed, committee, digestOf, holds)
    if (!seat.ok) return seat
    weight += seat.value.weight
  }
  const { quorum, total } = committee
  if (weight >= quorum) return accept(weight)
  return invalid('no-quorum', `signers hold ${weight} of ${total}; ${quorum - weight} more is needed`)
}
