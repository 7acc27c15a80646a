/** Orders byte strings as a dictionary would: negative, zero or positive. Not constant-time. */
export function compareBytes(left: Uint8Array, right: Uint8Array): number {
  const shared = Math.min(left.length, right.length)
  for (let index = 0; index < shared; index++) {
    const difference = (left[index] as number) - (right[index] as number)
    if (difference !== 0) return difference
  }
  return left.length - right.length
}

/** Whether two byte strings are the same. Not constant-time. */
export function equalBytes(left: Uint8Array, right: Uint8Array): boolean {
  return left === right || (left.length === right.length && compareBytes(left, right) === 0)
}

/** A `DataView` of exactly these bytes. */
export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)
}

/** V8 keeps a short array on its heap until it is asked for a view, which then costs more than the encoding. */
const word = new Uint8Array(8)
const wordView = viewOf(word)

/** An unsigned integer as eight big-endian bytes. */
export function encodeUint64(value: bigint | number): Uint8Array {
  wordView.setBigUint64(0, BigInt(value))
  return word.slice()
}

/** Reads `encodeUint64`, or gives `undefined` for anything but eight bytes. */
export function decodeUint64(bytes: Uint8Array | undefined): bigint | undefined {
  return bytes?.length === 8 ? viewOf(bytes).getBigUint64(0) : undefined
}

/** Joins byte strings, each after its length in four big-endian bytes. */
export function packList(items: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(items.reduce((total, item) => total + 4 + item.length, 0))
  let offset = 0
  for (const item of items) {
    for (let index = 0; index < 4; index++) bytes[offset + index] = item.length >>> (24 - 8 * index)
    bytes.set(item, offset + 4)
    offset += 4 + item.length
  }
  return bytes
}

/** Reads `packList` as views into `bytes`, or gives `undefined` if they are cut short or hold too many items. */
export function unpackList(bytes: Uint8Array, maxItems: number): Uint8Array[] | undefined {
  const view = viewOf(bytes)
  const items: Uint8Array[] = []
  for (let offset = 0; offset < bytes.length; ) {
    if (offset + 4 > bytes.length || items.length === maxItems) return undefined
    const end = offset + 4 + view.getUint32(offset)
    if (end > bytes.length) return undefined
    items.push(bytes.subarray(offset + 4, end))
    offset = end
  }
  return items
}
