import { accept, type Id, invalid, type Verdict } from '@quorate/engine-api/basics'
import { type Context, placeFault } from '../committee.js'
import type { SigningKey } from '../crypto/backend.js'
import { quorateHash, validatorId } from '../crypto/hash.js'
import type { Fault, Holds } from '../crypto/signatures.js'
import { Envelope, idField, signatureField, u64 } from '../layout.js'
import { type ChainState, findMember } from './membership.js'

/** A standby validator's word that it has every block below `height`, and is ready to vote. */
export interface Readiness {
  readonly genesis: Id
  readonly height: bigint
  readonly validator: Id
  readonly digest: Uint8Array
  readonly signature: Uint8Array
}

/** For how many blocks that word is taken. A validator that has since gone away must not be seated by it. */
const readinessBlocks = 8n

const envelope = new Envelope('a readiness', 'QAREDY01', {
  genesis: idField,
  height: u64,
  validator: idField,
})
const readinessHash = quorateHash('readiness.v1')

export function isReadiness(bytes: Uint8Array): boolean {
  return envelope.matches(bytes)
}

export function signReadiness(key: SigningKey, { genesis, height }: Context): Uint8Array {
  const fields = { genesis, height, validator: validatorId(key.publicKey) }
  return envelope.write(fields, key.sign(readinessHash(envelope.write(fields))))
}

export function decodeReadiness(bytes: Uint8Array): Verdict<Readiness> {
  return (
    envelope.refusal(bytes, signatureField.size) ??
    accept({
      ...envelope.read(bytes),
      digest: readinessHash(bytes.subarray(0, envelope.size)),
      signature: signatureField.read(bytes, envelope.size),
    })
  )
}

export function readinessFault(
  readiness: Readiness,
  { membership, context }: ChainState,
  holds: Holds,
): Fault {
  const { genesis, height, validator, digest, signature } = readiness
  const fault = placeFault({ genesis }, context)
  if (fault) return fault
  const member = findMember(membership, validator)
  if (!member || member.seated) return invalid('not-on-standby', `${validator} is not on standby`)
  if (height <= member.admittedAt || height > context.height || height + readinessBlocks < context.height) {
    return invalid('readiness-expired', `readiness at height ${height} does not count at ${context.height}`)
  }
  if (holds(member.publicKey, digest, signature)) return undefined
  return invalid('bad-signature', `the signature of ${validator} is wrong`)
}
