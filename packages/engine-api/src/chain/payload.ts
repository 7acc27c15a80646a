import { accept, invalid, packList, unpackList, type Verdict } from '../basics/index.js'
import type { Payload } from './model.js'

/** The most transactions in one payload. */
export const maxPayloadTransactions = 65_536

/** A payload with nothing in it. */
export const emptyPayload: Payload = Object.freeze({ transactions: Object.freeze([]) })

/** A payload's one encoding, for engines whose spec gives none. An empty `execution` counts as none. */
export function encodePayload({ transactions, execution }: Payload): Uint8Array {
  return packList([execution ?? new Uint8Array(), ...transactions])
}

/** Reads `encodePayload`. The result shares memory with `bytes`. */
export function decodePayload(bytes: Uint8Array): Verdict<Payload> {
  const items = unpackList(bytes, 1 + maxPayloadTransactions)
  const execution = items?.shift()
  if (!items || !execution) {
    return invalid('malformed-payload', `expected a list of at most ${maxPayloadTransactions} transactions`)
  }
  return accept(execution.length > 0 ? { transactions: items, execution } : { transactions: items })
}
