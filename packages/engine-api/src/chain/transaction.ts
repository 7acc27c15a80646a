import { accept, digestId, type Id, invalid, QuorateError, type Verdict, viewOf } from '../basics/index.js'

/** The longest transaction, its expiry included. */
export const maxTransactionBytes = 65_536
/** How long before its expiry a transaction may first enter a block. It bounds what a node remembers. */
export const maxTransactionLifetimeMs = 3_600_000

const expiryBytes = 8

/** On the wire: the expiry in eight big-endian bytes, then the body. */
export interface Transaction {
  /** SHA-256 of `bytes`. */
  readonly id: Id
  readonly bytes: Uint8Array
  /** The last time at which a block may hold it. */
  readonly expiresAtMs: number
  /** The application's part. */
  readonly body: Uint8Array
}

/** Wraps an application's bytes. The same body and expiry are the same transaction, and apply once. */
export function encodeTransaction(body: Uint8Array, expiresAtMs: number): Uint8Array {
  if (!Number.isSafeInteger(expiresAtMs) || expiresAtMs < 0) {
    throw new QuorateError('bad-expiry', `expiresAtMs: expected whole milliseconds, got ${expiresAtMs}`)
  }
  const bytes = new Uint8Array(expiryBytes + body.length)
  viewOf(bytes).setBigUint64(0, BigInt(expiresAtMs))
  bytes.set(body, expiryBytes)
  return bytes
}

/** Reads `encodeTransaction`. The result shares memory with `bytes`. */
export function decodeTransaction(bytes: Uint8Array): Verdict<Transaction> {
  if (bytes.length < expiryBytes || bytes.length > maxTransactionBytes) {
    return invalid(
      'transaction-size',
      `expected ${expiryBytes} to ${maxTransactionBytes} bytes, got ${bytes.length}`,
    )
  }
  const expiresAtMs = Number(viewOf(bytes).getBigUint64(0))
  return accept({ id: digestId(bytes), bytes, expiresAtMs, body: bytes.subarray(expiryBytes) })
}

/** Whether a block made at `timeMs` may hold the transaction. */
export function isCurrent({ expiresAtMs }: Transaction, timeMs: number): boolean {
  return timeMs <= expiresAtMs && expiresAtMs - timeMs <= maxTransactionLifetimeMs
}
