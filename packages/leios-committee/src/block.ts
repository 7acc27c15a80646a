// The Leios fields of a real Cardano block (`block` of the ledger's dijkstra.cddl). Its VRF, KES signature
// and transactions are passed over, not verified.
import { blake2b } from '@noble/hashes/blake2.js'
import { accept, equalBytes, invalid, type Verdict } from '@quorate/engine-api/basics'
import type { Bls } from '@quorate/praos/bls'
import { type CborReader, decodeCbor } from '@quorate/praos/cbor'
import { type Certificate, readCertificate, type Support, verifyCertificate } from './certificate.js'
import type { Committee } from './committee.js'
import { checkWhole, maxUint32 } from './parameters.js'
import { hashBytes } from './profile.js'
import type { LeiosVerdict } from './refusal.js'

/** What a ranking block says about Leios. */
export interface CardanoBlock {
  /** Of the header's bytes as they were received. */
  readonly headerHash: Uint8Array
  readonly blockNumber: bigint
  readonly slot: bigint
  readonly previousHash: Uint8Array | null
  readonly bodySize: number
  readonly bodyHash: Uint8Array
  /** The endorser block that it announces. */
  readonly announcement: { readonly hash: Uint8Array; readonly size: number } | null
  readonly transactionCount: number
  /** For the endorser block that its parent announced. */
  readonly certificate: Certificate | null
}

type HeaderFields = Omit<CardanoBlock, 'headerHash' | 'transactionCount' | 'certificate'>

interface Parts {
  readonly header: {
    readonly value: HeaderFields & { readonly flagged: boolean }
    readonly bytes: Uint8Array
  }
  readonly body: {
    readonly value: Pick<CardanoBlock, 'transactionCount' | 'certificate'>
    readonly bytes: Uint8Array
  }
}

const kesSignatureBytes = 448

/** Blake2b-256, Cardano's hash of headers, bodies and keys. */
export function cardanoHash(bytes: Uint8Array): Uint8Array {
  return blake2b(bytes, { dkLen: hashBytes })
}

function readHeaderBody(cbor: CborReader): Parts['header']['value'] {
  const blockNumber = cbor.bigUint()
  const slot = cbor.bigUint()
  const previousHash = cbor.nullable(() => cbor.bytes(hashBytes))
  // The issuer's key, its VRF key, and the VRF output with its proof.
  cbor.bytes(32)
  cbor.bytes(32)
  cbor.array(() => [cbor.bytes(64), cbor.bytes(80)])
  const bodySize = cbor.uint(maxUint32)
  const bodyHash = cbor.bytes(hashBytes)
  // The operational certificate, and the version.
  cbor.array(() => [cbor.bytes(32), cbor.bigUint(), cbor.bigUint(), cbor.bytes(64)])
  cbor.array(() => [cbor.uint(maxUint32), cbor.uint(maxUint32)])
  const flagged = cbor.boolean()
  const announcement = cbor.nullable(() =>
    cbor.array(() => ({ hash: cbor.bytes(hashBytes), size: cbor.uint(maxUint32) })),
  )
  return { blockNumber, slot, previousHash, bodySize, bodyHash, flagged, announcement }
}

function readHeader(cbor: CborReader): Parts['header']['value'] {
  const fields = cbor.array(() => readHeaderBody(cbor))
  cbor.bytes(kesSignatureBytes)
  return fields
}

function readBody(cbor: CborReader): Parts['body']['value'] {
  let transactionCount = 0
  cbor.array(() => {
    for (; cbor.hasMore(); transactionCount++) cbor.skip()
  })
  const certificate = cbor.nullable(() => readCertificate(cbor))
  // The Peras certificate.
  cbor.skip()
  return { transactionCount, certificate }
}

function readParts(cbor: CborReader): Parts {
  return {
    header: cbor.spanned(() => cbor.array(() => readHeader(cbor))),
    body: cbor.spanned(() => cbor.array(() => readBody(cbor))),
  }
}

function readBlock(cbor: CborReader): Parts {
  return cbor.array(() => {
    if (cbor.peek() !== 'uint') return readParts(cbor)
    // A node stores and serves a block as [era, block].
    cbor.uint()
    return cbor.array(() => readParts(cbor))
  })
}

/**
 * Reads a Dijkstra block, bare or as `[era, block]`. It refuses one whose body is not the one that its header
 * describes, or that holds both a certificate and transactions.
 */
export function decodeCardanoBlock(bytes: Uint8Array): Verdict<CardanoBlock> {
  const parts = decodeCbor(bytes, 'malformed-block', readBlock, { lenient: true })
  if (!parts.ok) return parts
  const { header, body } = parts.value
  const { flagged, ...fields } = header.value
  const { certificate, transactionCount } = body.value
  const name = `block ${fields.blockNumber}`
  if (fields.bodySize !== body.bytes.length || !equalBytes(fields.bodyHash, cardanoHash(body.bytes))) {
    return invalid('body-mismatch', `the body of ${name} does not have the size and hash in its header`)
  }
  if (flagged !== (certificate !== null)) {
    return invalid(
      'certificate-flag',
      `the header and body of ${name} disagree on whether it has a certificate`,
    )
  }
  if (certificate !== null && transactionCount > 0) {
    return invalid('certificate-with-transactions', `${name} has both a certificate and transactions`)
  }
  return accept({ headerHash: cardanoHash(header.bytes), ...fields, transactionCount, certificate })
}

/** The parent of a certifying block. With its hash alone, the announcement and the gap go unchecked. */
export type Announcing =
  | {
      readonly block: CardanoBlock
      /** See `certificateGapSlots`. */
      readonly gapSlots: number
    }
  | { readonly headerHash: Uint8Array }

/** Checks a certificate on its own for the endorser block that `block` announced. */
export function verifyCertificateFor(
  bls: Bls,
  committee: Committee,
  block: CardanoBlock,
  certificate: Certificate,
): LeiosVerdict<Support> {
  return block.announcement === null
    ? invalid('nothing-announced', `block ${block.blockNumber} announces no endorser block`)
    : verifyCertificate(bls, committee, block.headerHash, certificate)
}

/**
 * Checks that a block certifies the endorser block that its parent announced, and comes late enough to.
 * `committee` is that of the announcing block's epoch, even if the certifying block lies in the next.
 */
export function verifyCertifyingBlock(
  bls: Bls,
  committee: Committee,
  { blockNumber, previousHash, certificate, slot }: CardanoBlock,
  announcing: Announcing,
): LeiosVerdict<Support> {
  const { headerHash } = 'block' in announcing ? announcing.block : announcing
  if (certificate === null) return invalid('no-certificate', `block ${blockNumber} has no certificate`)
  if (previousHash === null || !equalBytes(previousHash, headerHash)) {
    return invalid('not-parent', `the announcing block is not the parent of block ${blockNumber}`)
  }
  if (!('block' in announcing)) return verifyCertificate(bls, committee, headerHash, certificate)
  const { block, gapSlots } = announcing
  const earliestSlot = block.slot + BigInt(checkWhole('gapSlots', gapSlots, 0))
  if (slot < earliestSlot) {
    return invalid(
      'certificate-too-early',
      `block ${blockNumber} is in slot ${slot}, before slot ${earliestSlot}`,
    )
  }
  return verifyCertificateFor(bls, committee, block, certificate)
}
