import type { Header } from '@quorate/engine-api'
import { accept, type Id, toId, type Verdict } from '@quorate/engine-api/basics'
import { quorateHash } from '../crypto/hash.js'
import { Envelope, idField, u48, u64 } from '../layout.js'

/** Departure: not AstroLune's header. Ours commits to the membership before and after the block. */
export interface BlockHeader extends Header {
  /** The validator that first proposed it. */
  readonly author: Id
  /** The height of the last block before it that changed the membership, or zero. */
  readonly lastHandoff: bigint
  /** The id of the membership that finalizes it. */
  readonly membership: Id
  /** The id of the roster and committee of the next height. */
  readonly nextMembership: Id
  /** SHA-256 of the encoded changes. */
  readonly changesDigest: Id
  /** SHA-256 of the encoded payload. */
  readonly payloadDigest: Id
}

const envelope = new Envelope<Omit<BlockHeader, 'id'>>('a header', 'QAHEAD01', {
  height: u64,
  parent: idField,
  timeMs: u48,
  author: idField,
  lastHandoff: u64,
  membership: idField,
  nextMembership: idField,
  changesDigest: idField,
  payloadDigest: idField,
})
const headerHash = quorateHash('header.v1')

export function encodeHeader(header: Omit<BlockHeader, 'id'>): Uint8Array {
  return envelope.write(header)
}

export function decodeHeader(bytes: Uint8Array): Verdict<BlockHeader> {
  return envelope.refusal(bytes) ?? accept({ id: toId(headerHash(bytes)), ...envelope.read(bytes) })
}
