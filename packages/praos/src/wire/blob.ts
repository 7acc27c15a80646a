import { decodePayload, encodePayload, type Payload } from '@quorate/engine-api'
import { accept, digestId, type Id, invalid, type Verdict } from '@quorate/engine-api/basics'
import { frame } from './frame.js'

/** What a block says of a payload that travels apart from it. */
export interface BlobReference {
  readonly hash: Id
  /** As `transactionBytes` counts. */
  readonly size: number
}

/** The size that limits apply to: each transaction and the four bytes of its length. */
export function transactionBytes({ transactions }: Payload): number {
  return transactions.reduce((total, transaction) => total + 4 + transaction.length, 0)
}

/** The id to fetch a blob by. It holds the size, so a reference that understates it names nothing. */
export function blobId({ hash, size }: BlobReference): Id {
  return `${hash}${size.toString(16).padStart(8, '0')}`
}

/** A payload of one or more transactions as a message, and the reference to it. */
export function encodeBlob(payload: Payload): BlobReference & { readonly bytes: Uint8Array } {
  const body = encodePayload(payload)
  return { hash: digestId(body), size: transactionBytes(payload), bytes: frame('blob', body) }
}

export function decodeBlob(body: Uint8Array): Verdict<{ kind: 'blob'; id: Id; payload: Payload }> {
  const decoded = decodePayload(body)
  if (!decoded.ok) return decoded
  const size = transactionBytes(decoded.value)
  if (size === 0) return invalid('empty-blob', 'a blob holds at least one transaction')
  return accept({ kind: 'blob', id: blobId({ hash: digestId(body), size }), payload: decoded.value })
}
