// @ethereumjs/rlp copies every item and hides where it lay. Hashing parts of a header in place, and
// refusing a length before anything is allocated, both need offsets, which is all that this file adds.

/** Where an RLP item lies: its prefix at `offset`, and its content from `start` up to `end`. */
export interface Item {
  readonly isList: boolean
  readonly offset: number
  readonly start: number
  readonly end: number
}

/**
 * Reads the prefix at `offset`, or gives `undefined` if it is cut short or is not the shortest form.
 * The content is not looked at, so `end` may lie beyond the bytes.
 */
export function readPrefix(bytes: Uint8Array, offset: number): Item | undefined {
  const first = bytes[offset]
  if (first === undefined) return undefined
  if (first < 0x80) return { isList: false, offset, start: offset, end: offset + 1 }
  const isList = first >= 0xc0
  const short = first - (isList ? 0xc0 : 0x80)
  if (short <= 55) {
    if (first === 0x81 && (bytes[offset + 1] ?? 0) < 0x80) return undefined
    return { isList, offset, start: offset + 1, end: offset + 1 + short }
  }
  const start = offset + 1 + short - 55
  if (start > bytes.length || bytes[offset + 1] === 0) return undefined
  let length = 0
  for (let index = offset + 1; index < start; index++) length = length * 256 + (bytes[index] as number)
  return length > 55 ? { isList, offset, start, end: start + length } : undefined
}

/** The items of the one list that fills `bytes`, or `undefined` if it is malformed or has too many. */
export function readList(bytes: Uint8Array, maxItems: number): Item[] | undefined {
  const list = readPrefix(bytes, 0)
  if (!list?.isList || list.end !== bytes.length) return undefined
  const items: Item[] = []
  for (let offset = list.start; offset < list.end; ) {
    const item = readPrefix(bytes, offset)
    if (!item || item.end > list.end || items.length === maxItems) return undefined
    items.push(item)
    offset = item.end
  }
  return items
}

function prefix(base: number, length: number): Uint8Array {
  if (length <= 55) return Uint8Array.of(base + length)
  const digits: number[] = []
  for (let rest = length; rest > 0; rest >>>= 8) digits.unshift(rest & 0xff)
  return Uint8Array.of(base + 55 + digits.length, ...digits)
}

/** The encoding of a byte string, in parts that are not yet joined. */
export function stringParts(bytes: Uint8Array): Uint8Array[] {
  return bytes.length === 1 && (bytes[0] as number) < 0x80 ? [bytes] : [prefix(0x80, bytes.length), bytes]
}

/** The encoding of a list whose items are already encoded, in parts that are not yet joined. */
export function listParts(parts: readonly Uint8Array[]): Uint8Array[] {
  return [
    prefix(
      0xc0,
      parts.reduce((total, part) => total + part.length, 0),
    ),
    ...parts,
  ]
}

/** Joins any number of parts, where a spread call would overflow the stack. */
export function join(parts: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(parts.reduce((total, part) => total + part.length, 0))
  let offset = 0
  for (const part of parts) {
    bytes.set(part, offset)
    offset += part.length
  }
  return bytes
}

/** An item's content as an integer, of any length. */
export function readInteger(bytes: Uint8Array, { start, end }: Pick<Item, 'start' | 'end'>): bigint {
  let value = 0n
  for (let index = start; index < end; ) {
    // Six bytes fit a number exactly, which spares most fields all bigint arithmetic.
    const width = Math.min(6, end - index)
    let chunk = 0
    for (const stop = index + width; index < stop; index++) chunk = chunk * 256 + (bytes[index] as number)
    value = value === 0n ? BigInt(chunk) : (value << BigInt(8 * width)) | BigInt(chunk)
  }
  return value
}
