import { bytesToHex, concatBytes, hexToBytes } from '@noble/hashes/utils.js'
import { decodePayload, encodePayload, type Header, type Payload } from '@quorate/engine-api'
import { accept, digestId, fromId, type Id, invalid, toId, type Verdict } from '@quorate/engine-api/basics'
import { signatureBytes } from '../bls/index.js'
import { type CborReader, decodeCbor, encodeCbor } from '../cbor/index.js'
import type { PoolId } from '../stake/index.js'
import { type Change, changeItems, readChange } from './change.js'
import { frame } from './frame.js'

/** The most registry changes in one block. */
export const maxBlockChanges = 64

/** The longest block or blob, whatever the settings. */
export const maxMessageBytes = 4 * 2 ** 20

/** What a leader chooses to put in a block. `X` is the overlay's part. */
export interface Body<X> {
  readonly extension: X
  readonly changes: readonly Change[]
  readonly payload: Payload
}

interface Content<X> extends Body<X> {
  readonly slot: number
  readonly issuer: PoolId
  /** The issuer's signature of the draw, which shows that it leads the slot. */
  readonly leaderProof: Uint8Array
}

/** A ranking block of the model chain. It is not a Cardano block. */
export interface Block<X> extends Content<X> {
  readonly header: Header
  /** The hash of everything but the signature, which is what the issuer signs. */
  readonly contentHash: Uint8Array
  readonly signature: Uint8Array
  /** The whole message. */
  readonly bytes: Uint8Array
}

type Placed = Content<Uint8Array> & { readonly height: bigint; readonly parent: Id }

/** The body is the CBOR of the content, then the signature of its hash. */
export function encodeBlock(block: Placed, sign: (contentHash: Uint8Array) => Uint8Array): Uint8Array {
  const content = encodeCbor([
    block.height,
    fromId(block.parent),
    block.slot,
    hexToBytes(block.issuer),
    block.leaderProof,
    block.extension,
    block.changes.map(changeItems),
    encodePayload(block.payload),
  ])
  return frame('block', concatBytes(content, sign(fromId(digestId(content)))))
}

function readContent(cbor: CborReader): Omit<Placed, 'payload'> & { payload: Uint8Array } {
  return cbor.array(() => ({
    height: cbor.bigUint(),
    parent: toId(cbor.bytes(32)),
    slot: cbor.uint(),
    issuer: bytesToHex(cbor.bytes(28)),
    leaderProof: cbor.bytes(signatureBytes),
    extension: cbor.bytesUpTo(maxMessageBytes),
    changes: cbor.list(maxBlockChanges, () => readChange(cbor)),
    payload: cbor.bytesUpTo(maxMessageBytes),
  }))
}

/** Reads the message `bytes`, whose frame held `body`. */
export function decodeBlock<X>(
  { bytes, body }: { readonly bytes: Uint8Array; readonly body: Uint8Array },
  timeOf: (slot: number) => number,
  decodeExtension: (bytes: Uint8Array) => Verdict<X>,
): Verdict<Block<X>> {
  const content = body.subarray(0, -signatureBytes)
  const decoded = decodeCbor(content, 'malformed-block', readContent)
  if (!decoded.ok) return decoded
  const { height, parent, ...fields } = decoded.value
  const timeMs = timeOf(fields.slot)
  if (!Number.isSafeInteger(timeMs)) return invalid('malformed-block', `slot ${fields.slot} has no time`)
  const payload = decodePayload(fields.payload)
  if (!payload.ok) return payload
  const extension = decodeExtension(fields.extension)
  if (!extension.ok) return extension
  const contentHash = fromId(digestId(content))
  const signature = body.subarray(content.length)
  const header = { id: digestId(concatBytes(contentHash, signature)), parent, height, timeMs }
  return accept({
    ...fields,
    header,
    payload: payload.value,
    extension: extension.value,
    contentHash,
    signature,
    bytes,
  })
}
