import { RLP } from '@ethereumjs/rlp'
import { accept, fromId, type Id, invalid, present, toId, type Verdict } from '@quorate/engine-api/basics'
import { type Item, readInteger, readList } from './rlp.js'

/** An Ethereum header, under the names that JSON-RPC gives its fields. */
export interface HeaderFields {
  readonly parentHash: Id
  readonly sha3Uncles: Uint8Array
  /** The address voted on, which the spec calls `beneficiary`. It is not the sealer and earns no fees. */
  readonly miner: Id
  readonly stateRoot: Uint8Array
  readonly transactionsRoot: Uint8Array
  readonly receiptsRoot: Uint8Array
  readonly logsBloom: Uint8Array
  readonly difficulty: bigint
  readonly number: number
  readonly gasLimit: bigint
  readonly gasUsed: bigint
  /** In seconds. */
  readonly timestamp: bigint
  readonly extraData: Uint8Array
  readonly mixHash: Uint8Array
  readonly nonce: Uint8Array
  readonly baseFeePerGas?: bigint
  /** What Shanghai and later forks append. Clique refuses any. */
  readonly laterFields?: readonly Uint8Array[]
}

/** How a field is written: in exactly `bytes`, as an integer of at most `digits` bytes, or freely. */
export interface FieldLayout {
  readonly name: string
  readonly bytes?: number
  readonly digits?: number
}

/** Every field that a header may have, in order. */
export const headerLayout: readonly FieldLayout[] = [
  { name: 'parentHash', bytes: 32 },
  { name: 'sha3Uncles', bytes: 32 },
  { name: 'miner', bytes: 20 },
  { name: 'stateRoot', bytes: 32 },
  { name: 'transactionsRoot', bytes: 32 },
  { name: 'receiptsRoot', bytes: 32 },
  { name: 'logsBloom', bytes: 256 },
  { name: 'difficulty', digits: 32 },
  { name: 'number', digits: 6 },
  { name: 'gasLimit', digits: 8 },
  { name: 'gasUsed', digits: 8 },
  { name: 'timestamp', digits: 8 },
  { name: 'extraData' },
  { name: 'mixHash', bytes: 32 },
  { name: 'nonce', bytes: 8 },
  { name: 'baseFeePerGas', digits: 32 },
  { name: 'withdrawalsRoot', bytes: 32 },
  { name: 'blobGasUsed', digits: 8 },
  { name: 'excessBlobGas', digits: 8 },
  { name: 'parentBeaconBlockRoot', bytes: 32 },
  { name: 'requestsHash', bytes: 32 },
  { name: 'blockAccessListHash' },
  { name: 'slotNumber', digits: 8 },
]

/** How many fields a header has before London, and from London on. */
export const requiredFieldCount = 15
const londonFieldCount = 16

/** Room for a checkpoint of over 50,000 signers. */
const maxHeaderBytes = 1 << 20

export const zeroAddress: Id = `0x${'00'.repeat(20)}`
/** Keccak-256 of the empty list. */
export const emptyUnclesHash: Uint8Array = fromId(
  '0x1dcc4de8dec75d7aab85b567b6ccd41ad312451b948a7413f0a142fd40d49347',
)
/** Keccak-256 of the empty string's encoding. */
export const emptyTrieRoot: Uint8Array = fromId(
  '0x56e81f171bcc55a6ff8345e692c0f86e5b48e01b996cadc001622fb5e363b421',
)

/** Whether every byte has this value. */
export function isFilledWith(bytes: Uint8Array, value: number): boolean {
  for (let index = 0; index < bytes.length; index++) if (bytes[index] !== value) return false
  return true
}

function fieldFault(
  bytes: Uint8Array,
  item: Item,
  { bytes: exact, digits }: FieldLayout,
): string | undefined {
  const length = item.end - item.start
  if (item.isList) return 'expected a byte string, got a list'
  if (exact !== undefined && length !== exact) return `expected ${exact} bytes, got ${length}`
  if (digits === undefined) return undefined
  if (length > digits) return `expected an integer of at most ${digits} bytes, got ${length}`
  return length > 0 && bytes[item.start] === 0 ? 'the integer has a leading zero byte' : undefined
}

/** Reads a header's RLP as strictly as geth does, and applies no rule. The result shares memory with `bytes`. */
export function parseHeader(bytes: Uint8Array): Verdict<HeaderFields> {
  if (bytes.length > maxHeaderBytes) {
    return invalid(
      'oversized-header',
      `expected a header of at most ${maxHeaderBytes} bytes, got ${bytes.length}`,
    )
  }
  const items = readList(bytes, headerLayout.length)
  if (!items || items.length < requiredFieldCount) {
    return invalid(
      'malformed-header',
      `expected an RLP list of ${requiredFieldCount} to ${headerLayout.length} fields`,
    )
  }
  for (let index = 0; index < items.length; index++) {
    const layout = present(headerLayout[index])
    const fault = fieldFault(bytes, present(items[index]), layout)
    if (fault) return invalid('malformed-header', `${layout.name}: ${fault}`)
  }
  const content = ({ start, end }: Item): Uint8Array => bytes.subarray(start, end)
  const data = (index: number): Uint8Array => content(present(items[index]))
  const integer = (index: number): bigint => readInteger(bytes, present(items[index]))
  const miner = data(2)
  return accept({
    parentHash: toId(data(0)),
    sha3Uncles: data(1),
    miner: isFilledWith(miner, 0) ? zeroAddress : toId(miner),
    stateRoot: data(3),
    transactionsRoot: data(4),
    receiptsRoot: data(5),
    logsBloom: data(6),
    difficulty: integer(7),
    number: Number(integer(8)),
    gasLimit: integer(9),
    gasUsed: integer(10),
    timestamp: integer(11),
    extraData: data(12),
    mixHash: data(13),
    nonce: data(14),
    baseFeePerGas: items.length > requiredFieldCount ? integer(15) : undefined,
    laterFields: items.length > londonFieldCount ? items.slice(londonFieldCount).map(content) : undefined,
  })
}

/** A header's RLP. */
export function encodeHeader(fields: HeaderFields): Uint8Array {
  return RLP.encode([
    fromId(fields.parentHash),
    fields.sha3Uncles,
    fromId(fields.miner),
    fields.stateRoot,
    fields.transactionsRoot,
    fields.receiptsRoot,
    fields.logsBloom,
    fields.difficulty,
    fields.number,
    fields.gasLimit,
    fields.gasUsed,
    fields.timestamp,
    fields.extraData,
    fields.mixHash,
    fields.nonce,
    ...(fields.baseFeePerGas === undefined ? [] : [fields.baseFeePerGas]),
    ...(fields.laterFields ?? []),
  ])
}
