import { accept, digestId, type Id, invalid, type Verdict } from '../basics/index.js'
import { readTransactions } from '../chain/ledger.js'
import type { Payload, Types } from '../chain/model.js'
import { decodeTransaction, type Transaction } from '../chain/transaction.js'
import type { ConsensusEngine, Wire } from '../engine.js'
import { maxMessageBytes } from './limits.js'
import { decodeFrame, encodeFrame, type Frame } from './messages.js'

/** An engine's message with its bytes. */
export interface Item<T extends Types, K extends Wire<T>['kind'] = Wire<T>['kind']> {
  readonly bytes: Uint8Array
  readonly wire: Extract<Wire<T>, { kind: K }>
  /** The message that carries it between nodes, once there was need of one. */
  frame?: Uint8Array
  /** The digest of `bytes`, once there was need of it. */
  key?: Id
}

/** A decoded message between nodes. */
export type Message<T extends Types> =
  | { readonly kind: 'engine'; readonly item: Item<T> }
  | { readonly kind: 'transactions'; readonly transactions: readonly Transaction[] }
  | Exclude<Frame, { kind: 'engine' | 'transactions' }>

/** The work on a message that depends on its bytes alone, so that simulated nodes can share the results. */
export interface Codec<T extends Types> {
  /** Reads what `Host.broadcast` and `Host.send` carry. */
  open(frame: Uint8Array): Verdict<Message<T>>
  /** Reads an engine's own bytes. */
  item(bytes: Uint8Array): Verdict<Item<T>>
  /** Reads a transaction that is to wait in the mempool. */
  transaction(bytes: Uint8Array): Verdict<Transaction>
  transactions(payload: Payload): Verdict<readonly Transaction[]>
}

/** Narrows an item to one kind of message. */
export function isKind<T extends Types, K extends Wire<T>['kind']>(
  item: Item<T>,
  kind: K,
): item is Item<T> & Item<T, K> {
  return item.wire.kind === kind
}

/** Names an item by its bytes. Unlike a block's id, it tells two encodings of one block apart. */
export function keyOf(item: { readonly bytes: Uint8Array; key?: Id }): Id {
  item.key ??= digestId(item.bytes)
  return item.key
}

/** The message that carries an item between nodes. */
export function frameOf(item: { readonly bytes: Uint8Array; frame?: Uint8Array }): Uint8Array {
  item.frame ??= encodeFrame({ kind: 'engine', bytes: item.bytes })
  return item.frame
}

/** Limits count an item's own length, so one that is kept must not hold on to the message around it. */
function copy(bytes: Uint8Array): Uint8Array {
  return new Uint8Array(bytes)
}

/** The codec that a node uses unless it is given one. `keep` may swap a waiting transaction for an equal one. */
export function createCodec<T extends Types>(
  engine: ConsensusEngine<T>,
  keep: (transaction: Transaction) => Transaction = (transaction) => transaction,
): Codec<T> {
  function item(bytes: Uint8Array, frame?: Uint8Array): Verdict<Item<T>> {
    const decoded = engine.decode(bytes)
    if (!decoded.ok) return decoded
    if (decoded.unverified.length > 0 && engine.verify(decoded.unverified).includes(false)) {
      return invalid('bad-signature', 'a signature of the message does not verify')
    }
    return accept({ bytes, wire: decoded.value, frame } as Item<T>)
  }

  function open(bytes: Uint8Array): Verdict<Message<T>> {
    if (bytes.length > maxMessageBytes) {
      return invalid('message-too-large', `expected at most ${maxMessageBytes} bytes, got ${bytes.length}`)
    }
    const frame = decodeFrame(bytes)
    if (!frame) return invalid('malformed-message', `${bytes.length} bytes that are no message between nodes`)
    if (frame.kind === 'engine') {
      const read = item(frame.bytes, bytes)
      return read.ok ? accept({ kind: 'engine', item: read.value }) : read
    }
    if (frame.kind === 'blocks') return accept({ ...frame, items: frame.items.map(copy) })
    if (frame.kind !== 'transactions') return accept(frame)
    const read = readTransactions({ transactions: frame.transactions.map(copy) })
    return read.ok ? accept({ kind: 'transactions', transactions: read.value.map(keep) }) : read
  }

  function transaction(bytes: Uint8Array): Verdict<Transaction> {
    const read = decodeTransaction(bytes)
    return read.ok ? accept(keep(read.value)) : read
  }

  return { open, item: (bytes) => item(bytes), transaction, transactions: readTransactions }
}
