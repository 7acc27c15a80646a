import type { Payload } from '@quorate/engine-api'
import { accept, equalBytes, invalid, toId, type Verdict } from '@quorate/engine-api/basics'
import type { Backend } from '../crypto/backend.js'
import { type Item, join, listParts, readList, readPrefix, stringParts } from '../header/rlp.js'
import { decodeHeader, type SealedHeader, type Sealer } from '../header/seal.js'
import type { CliqueConfig } from '../rules/config.js'
import { nextFields, type SealOptions } from '../rules/sealing.js'
import type { Snapshot } from '../rules/snapshot.js'
import { violation } from '../rules/violation.js'
import { placeExecution, recoverExecution } from './execution.js'
import { transactionsRoot } from './transactions-root.js'

/** A header with the payload that it commits to. */
export interface CliqueBlock {
  readonly header: SealedHeader
  readonly payload: Payload
}

/** A message taken apart, with nothing checked but its shape. A bare header has no `transactions`. */
interface BlockParts {
  readonly header: Uint8Array
  readonly transactions?: Uint8Array
  readonly execution?: Uint8Array
}

const maxTransactions = 65_536

/** The payload of a block whose body is unknown or empty. */
export const noPayload: Payload = { transactions: [] }

/** The header's RLP within a block `[header, transactions, ommers]`, or the bytes themselves if they are none. */
export function headerOf(bytes: Uint8Array): Uint8Array {
  const outer = readPrefix(bytes, 0)
  const first = outer?.isList ? readPrefix(bytes, outer.start) : undefined
  return first?.isList ? bytes.subarray(first.offset, first.end) : bytes
}

function splitBlock(bytes: Uint8Array): Verdict<BlockParts> {
  const header = headerOf(bytes)
  if (header === bytes) return accept({ header })
  const [, transactions, ommers, execution] = readList(bytes, 4) ?? []
  if (!transactions?.isList || !ommers?.isList) {
    return invalid('malformed-block', 'expected an RLP list of a header, its transactions and its ommers')
  }
  if (ommers.end > ommers.start) return violation('ommers-not-allowed', 'ommers', 'none', 'some')
  if (execution?.isList) return violation('post-london-fields', 'withdrawals', 'none', 'a list')
  return accept({
    // A snapshot keeps its header, which must not hold on to the transactions around it.
    header: new Uint8Array(header),
    transactions: bytes.subarray(transactions.offset, transactions.end),
    execution: execution && bytes.subarray(execution.start, execution.end),
  })
}

/** Ethereum writes a legacy transaction, itself a list, as it is, and wraps any other in a string. */
function isLegacy(transaction: Uint8Array): boolean {
  const prefix = readPrefix(transaction, 0)
  return prefix?.isList === true && prefix.end === transaction.length
}

function readTransactions(list: Uint8Array): Uint8Array[] | undefined {
  const items = readList(list, maxTransactions)
  const read = ({ isList, offset, start, end }: Item): Uint8Array =>
    list.subarray(isList ? offset : start, end)
  const transactions = items?.map(read)
  return transactions?.every((bytes, index) => isLegacy(bytes) === items?.[index]?.isList)
    ? transactions
    : undefined
}

function readPayload({ keccak }: Backend, { fields }: SealedHeader, parts: BlockParts): Verdict<Payload> {
  const transactions = parts.transactions ? readTransactions(parts.transactions) : []
  if (!transactions)
    return invalid('malformed-block', `expected a list of at most ${maxTransactions} transactions`)
  const root = transactionsRoot(keccak, transactions)
  const matches = equalBytes(root, fields.transactionsRoot)
  const execution = recoverExecution(keccak, fields, parts.execution)
  if (matches && execution) return accept({ transactions, ...execution })
  if (!parts.transactions) return invalid('missing-body', 'the header commits to a body, which was not sent')
  return matches
    ? invalid('execution-mismatch', "the body's execution data is not what the header commits to")
    : violation('transactions-root-mismatch', 'transactionsRoot', toId(root), toId(fields.transactionsRoot))
}

/**
 * Reads a block or a bare header. The payload is bound to the header, so a bare one passes only if it
 * commits to no body. With `headersOnly`, transactions are neither needed nor read.
 */
export function decodeBlock(backend: Backend, bytes: Uint8Array, headersOnly: boolean): Verdict<CliqueBlock> {
  const parts = splitBlock(bytes)
  if (!parts.ok) return parts
  const header = decodeHeader(backend, parts.value.header)
  if (!header.ok) return header
  if (headersOnly) return accept({ header: header.value, payload: noPayload })
  const payload = readPayload(backend, header.value, parts.value)
  return payload.ok ? accept({ header: header.value, payload: payload.value }) : payload
}

/** Seals a payload into a block on `parent`. */
export function sealBlock(
  { backend, config }: { readonly backend: Backend; readonly config: CliqueConfig },
  parent: Snapshot,
  sealer: Sealer,
  { transactions, execution }: Payload,
  options: Pick<SealOptions, 'nowMs' | 'vote'>,
): Uint8Array {
  const { fields, carried } = placeExecution(backend.keccak, execution)
  const root = transactionsRoot(backend.keccak, transactions)
  const header = sealer.seal(
    nextFields(config, parent, sealer.address, { ...options, ...fields, transactionsRoot: root }),
  )
  const body = listParts(transactions.flatMap((bytes) => (isLegacy(bytes) ? [bytes] : stringParts(bytes))))
  return join(listParts([header, ...body, ...listParts([]), ...(carried ? stringParts(carried) : [])]))
}
