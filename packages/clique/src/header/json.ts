import { RLP } from '@ethereumjs/rlp'
import { accept, fromId, type Id, invalid, toId, type Verdict } from '@quorate/engine-api/basics'
import { type FieldLayout, headerLayout, parseHeader, requiredFieldCount } from './header.js'
import type { SealedHeader } from './seal.js'

/** An integer as JSON-RPC writes it. */
export function toQuantity(value: bigint | number): Id {
  return `0x${value.toString(16)}`
}

/** A header as `eth_getBlockByNumber` shows it. As in geth, `miner` is the vote's target. */
export function headerToJson({ hash, fields }: SealedHeader): Record<string, Id> {
  const json: Record<string, Id> = { hash }
  for (const [name, value] of Object.entries(fields)) {
    if (value instanceof Uint8Array) json[name] = toId(value)
    else if (typeof value === 'bigint' || typeof value === 'number') json[name] = toQuantity(value)
    else if (typeof value === 'string') json[name] = value as Id
  }
  return json
}

/** Consoles and client libraries print quantities in decimal, and some nodes drop a nonce's leading zeros. */
function readField(value: unknown, { name, digits }: FieldLayout): Uint8Array | bigint | undefined {
  if (digits !== undefined) {
    const text = Number.isSafeInteger(value) ? String(value) : value
    return typeof text === 'string' && /^(0x[0-9a-f]{1,64}|\d{1,78})$/i.test(text) ? BigInt(text) : undefined
  }
  if (typeof value !== 'string' || !/^0x[0-9a-f]*$/i.test(value)) return undefined
  const hex = name === 'nonce' ? value.slice(2).padStart(16, '0') : value.slice(2)
  return hex.length % 2 === 0 ? fromId(`0x${hex}`) : undefined
}

/** The RLP of the header in an `eth_getBlockByNumber` result. Its stated `hash` is not looked at. */
export function headerFromJson(block: Readonly<Record<string, unknown>>): Verdict<Uint8Array> {
  if (block.number === undefined || block.number === null) {
    return invalid('missing-number', 'the block has no number; a pending block cannot be checked')
  }
  const count = Math.max(
    requiredFieldCount,
    headerLayout.findLastIndex(({ name }) => block[name] !== undefined && block[name] !== null) + 1,
  )
  const values: (Uint8Array | bigint)[] = []
  for (const layout of headerLayout.slice(0, count)) {
    const given = block[layout.name]
    const value = readField(given, layout)
    if (value === undefined) {
      const fault = layout.digits === undefined ? 'expected 0x and whole bytes of hex' : 'expected a quantity'
      return invalid('malformed-header', `${layout.name}: ${given === undefined ? 'is missing' : fault}`)
    }
    values.push(value)
  }
  const bytes = RLP.encode(values)
  const parsed = parseHeader(bytes)
  return parsed.ok ? accept(bytes) : parsed
}
