import { utf8ToBytes } from '@noble/hashes/utils.js'
import {
  accept,
  fromId,
  type Id,
  invalid,
  QuorateError,
  type Refusal,
  toId,
  unpackList,
  type Verdict,
} from '@quorate/engine-api/basics'

/** A value of fixed size. Integers are unsigned and little-endian, as in AstroLune. */
export interface Field<V> {
  readonly size: number
  /** The caller has checked that `size` bytes are there. */
  read(bytes: Uint8Array, offset: number): V
  write(value: V, bytes: Uint8Array, offset: number): void
}

function unfit(expected: string, actual: unknown): QuorateError {
  return new QuorateError('bad-field', `expected ${expected}, got ${actual}`)
}

function smallInteger(size: number): Field<number> {
  return {
    size,
    read(bytes, offset) {
      let value = 0
      for (let index = size - 1; index >= 0; index--) value = value * 256 + (bytes[offset + index] as number)
      return value
    },
    write(value, bytes, offset) {
      if (!Number.isInteger(value) || value < 0 || value >= 256 ** size) {
        throw unfit(`a whole number of ${size} bytes`, value)
      }
      for (let index = 0, rest = value; index < size; index++, rest = Math.floor(rest / 256)) {
        bytes[offset + index] = rest % 256
      }
    },
  }
}

export const u8: Field<number> = smallInteger(1)
export const u32: Field<number> = smallInteger(4)
/** Milliseconds: six bytes reach the year 10,889 and always fit a JavaScript number. */
export const u48: Field<number> = smallInteger(6)

function largeInteger(size: number): Field<bigint> {
  return {
    size,
    read(bytes, offset) {
      let value = 0n
      for (let at = size - 4; at >= 0; at -= 4) value = (value << 32n) | BigInt(u32.read(bytes, offset + at))
      return value
    },
    write(value, bytes, offset) {
      if (BigInt.asUintN(size * 8, value) !== value) throw unfit(`a whole number of ${size} bytes`, value)
      for (let at = 0, rest = value; at < size; at += 4, rest >>= 32n) {
        u32.write(Number(rest & 0xffff_ffffn), bytes, offset + at)
      }
    },
  }
}

export const u64: Field<bigint> = largeInteger(8)
export const u128: Field<bigint> = largeInteger(16)

/** Bytes that are read as a view of their source. */
export function raw(size: number): Field<Uint8Array> {
  return {
    size,
    read: (bytes, offset) => bytes.subarray(offset, offset + size),
    write(value, bytes, offset) {
      if (value.length !== size) throw unfit(`${size} bytes`, value.length)
      bytes.set(value, offset)
    },
  }
}

export const keyField: Field<Uint8Array> = raw(32)
export const signatureField: Field<Uint8Array> = raw(64)

/** A digest or validator id. */
export const idField: Field<Id> = {
  size: 32,
  read: (bytes, offset) => toId(keyField.read(bytes, offset)),
  write: (value, bytes, offset) => keyField.write(fromId(value), bytes, offset),
}

export const zeroId: Id = `0x${'00'.repeat(32)}`

/** Named fields, one after another in the order given. */
export function struct<V extends object>(fields: { readonly [K in keyof V]: Field<V[K]> }): Field<V> {
  let size = 0
  const places = (Object.keys(fields) as (keyof V)[]).map((name) => {
    size += fields[name].size
    return { name, field: fields[name], at: size - fields[name].size }
  })
  return {
    size,
    read(bytes, offset) {
      const value = {} as V
      for (const { name, field, at } of places) value[name] = field.read(bytes, offset + at)
      return value
    },
    write(value, bytes, offset) {
      for (const { name, field, at } of places) field.write(value[name], bytes, offset + at)
    },
  }
}

/** Writes values one after another. */
export function writeAll<V>(field: Field<V>, values: readonly V[]): Uint8Array {
  const bytes = new Uint8Array(field.size * values.length)
  for (const [index, value] of values.entries()) field.write(value, bytes, index * field.size)
  return bytes
}

/** Reads `writeAll` from `offset` to the end, which the caller has checked to hold whole values. */
export function readAll<V>(field: Field<V>, bytes: Uint8Array, offset: number): V[] {
  const values: V[] = []
  for (let at = offset; at < bytes.length; at += field.size) values.push(field.read(bytes, at))
  return values
}

/** A magic, which names a format and its version, then fixed fields, then whatever the format adds. */
export class Envelope<V extends object> {
  /** The length of the magic and the fields. */
  readonly size: number
  readonly #name: string
  readonly #magic: Uint8Array
  readonly #fields: Field<V>

  constructor(name: string, magic: string, fields: { readonly [K in keyof V]: Field<V[K]> }) {
    this.#name = name
    this.#magic = utf8ToBytes(magic)
    this.#fields = struct(fields)
    this.size = this.#magic.length + this.#fields.size
  }

  matches(bytes: Uint8Array): boolean {
    return this.#magic.every((byte, index) => bytes[index] === byte)
  }

  /** Why the bytes are not this envelope followed by `tailBytes` more, or by anything if that is `any`. */
  refusal(bytes: Uint8Array, tailBytes: number | 'any' = 0): Refusal | undefined {
    const size = tailBytes === 'any' ? this.size : this.size + tailBytes
    if (tailBytes !== 'any' && bytes.length !== size) return this.#wrongLength(`${size}`, bytes)
    if (!this.matches(bytes)) {
      return invalid('unsupported-format', `expected ${this.#name}, but the first bytes are not its magic`)
    }
    return bytes.length < size ? this.#wrongLength(`at least ${size}`, bytes) : undefined
  }

  /** The caller has seen no `refusal`. */
  read(bytes: Uint8Array): V {
    return this.#fields.read(bytes, this.#magic.length)
  }

  write(value: V, tail?: Uint8Array): Uint8Array {
    const bytes = new Uint8Array(this.size + (tail?.length ?? 0))
    bytes.set(this.#magic)
    this.#fields.write(value, bytes, this.#magic.length)
    if (tail) bytes.set(tail, this.size)
    return bytes
  }

  /** Checks the envelope, and splits the `packList` that follows it into exactly the named parts. */
  split<N extends string>(bytes: Uint8Array, names: readonly N[]): Verdict<Record<N, Uint8Array>> {
    const refusal = this.refusal(bytes, 'any')
    if (refusal) return refusal
    const items = unpackList(bytes.subarray(this.size), names.length)
    if (items?.length !== names.length) {
      return invalid('wrong-length', `expected ${this.#name} to end with exactly: ${names.join(', ')}`)
    }
    const parts = {} as Record<N, Uint8Array>
    for (const [index, name] of names.entries()) parts[name] = items[index] as Uint8Array
    return accept(parts)
  }

  #wrongLength(expected: string, bytes: Uint8Array): Refusal {
    return invalid('wrong-length', `expected ${this.#name} of ${expected} bytes, got ${bytes.length}`)
  }
}
