// Reads CBOR (RFC 8949) by pulling typed items, so that a bound is checked before anything is allocated.
// General decoders cannot give an item's bytes as received, which Cardano hashes, or join chunked strings.
import { accept, invalid, type Verdict, viewOf } from '@quorate/engine-api/basics'

const majorTypes = ['uint', 'negative', 'bytes', 'text', 'array', 'map', 'tag', 'simple'] as const
type MajorType = (typeof majorTypes)[number]

/** What the next item is. */
export type CborKind = MajorType | 'null'

const initial = { false: 0xf4, true: 0xf5, null: 0xf6, break: 0xff } as const
const indefinite = Number.POSITIVE_INFINITY
/** An indefinite map that is being skipped, which may end only between its pairs. */
const indefinitePairs = Number.NEGATIVE_INFINITY
/** More levels than a Cardano block has bytes. */
const maxDepth = 2 ** 17
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

class Mismatch extends Error {}

/** A position in CBOR input. Each method takes the next item, or ends the decoding with a refusal. */
export class CborReader {
  readonly #input: Uint8Array
  readonly #lenient: boolean
  #offset = 0
  #itemOffset = 0
  /** Items left in the innermost open array. */
  #remaining = 1

  constructor(input: Uint8Array, lenient: boolean) {
    this.#input = input
    this.#lenient = lenient
  }

  /** Refuses the input at the item last begun. */
  fail(expected: string): never {
    throw new Mismatch(`expected ${expected} at byte ${this.#itemOffset}`)
  }

  /** Whether the innermost open array has another item. */
  hasMore(): boolean {
    return Number.isFinite(this.#remaining) ? this.#remaining > 0 : this.#nextByte() !== initial.break
  }

  /** The kind of the next item, which stays unread. */
  peek(): CborKind {
    const byte = this.#nextByte()
    return byte === initial.null ? 'null' : (majorTypes[byte >> 5] as MajorType)
  }

  /** An unsigned integer of at most `max`. */
  uint(max: number = Number.MAX_SAFE_INTEGER): number {
    const value = Number(this.#item('uint', 'an unsigned integer'))
    return value <= max ? value : this.fail(`an integer of at most ${max}`)
  }

  /** An unsigned integer of up to 64 bits. */
  bigUint(): bigint {
    return BigInt(this.#item('uint', 'an unsigned integer'))
  }

  boolean(): boolean {
    const byte = this.#nextByte()
    this.#item('simple', 'a boolean')
    return byte === initial.true || (byte !== initial.false && this.fail('a boolean'))
  }

  /** A byte string of exactly this length. */
  bytes(length: number): Uint8Array {
    return this.#string('bytes', length, length)
  }

  bytesUpTo(maxBytes: number): Uint8Array {
    return this.#string('bytes', 0, maxBytes)
  }

  text(maxBytes: number): string {
    const bytes = this.#string('text', 0, maxBytes)
    try {
      return utf8.decode(bytes)
    } catch {
      return this.fail('UTF-8 text')
    }
  }

  /** Takes this tag. Its content is the next item. */
  tag(tag: number): void {
    if (this.#item('tag', `tag ${tag}`) !== tag) this.fail(`tag ${tag}`)
    this.#remaining++
  }

  /** Takes a null, or else what `read` takes. */
  nullable<V>(read: () => V): V | null {
    if (this.peek() !== 'null') return read()
    this.#item('simple', 'null')
    return null
  }

  /** An array, all of whose items `read` must take. */
  array<V>(read: () => V): V {
    return this.#within(Number(this.#item('array', 'an array')), read)
  }

  /** A map. Each call of `readEntry` takes a key and its value. */
  entries(readEntry: () => void): void {
    this.#within(2 * Number(this.#item('map', 'a map')), () => {
      while (this.hasMore()) readEntry()
    })
  }

  /** An array of like items. */
  list<V>(maxItems: number, readItem: () => V): V[] {
    return this.array(() => {
      const items: V[] = []
      while (this.hasMore()) {
        if (items.length === maxItems) this.fail(`a list of at most ${maxItems} items`)
        items.push(readItem())
      }
      return items
    })
  }

  /** One or more items end to end, up to the end of the input (RFC 8742). */
  sequence<V>(readItem: () => V): V[] {
    const items: V[] = []
    do items.push(this.#within(1, readItem))
    while (this.#offset < this.#input.length)
    return items
  }

  /** What `read` takes, with its bytes as they were received. */
  spanned<V>(read: () => V): { readonly value: V; readonly bytes: Uint8Array } {
    const start = this.#offset
    const value = read()
    return { value, bytes: this.#input.subarray(start, this.#offset) }
  }

  /** Passes over one item of any kind. It does not recurse, since Plutus data nests deeply. */
  skip(): void {
    const outer: number[] = []
    const open = (items: number): void => {
      if (outer.push(this.#remaining) > maxDepth) this.fail(`at most ${maxDepth} levels of nesting`)
      this.#remaining = items
    }
    do {
      if (this.#remaining === indefinitePairs) open(2)
      const type = majorTypes[this.#nextByte() >> 5] as MajorType
      if (type === 'bytes' || type === 'text') this.#passString(type, Number(this.#item(type, type)))
      else {
        const argument = Number(this.#item(type, 'an item'))
        if (type === 'array') open(argument)
        else if (type === 'map') open(argument === indefinite ? indefinitePairs : 2 * argument)
        else if (type === 'tag') open(1)
      }
      while (outer.length > 0 && !this.hasMore()) {
        if (!Number.isFinite(this.#remaining)) this.#offset++
        this.#remaining = outer.pop() as number
      }
    } while (outer.length > 0)
  }

  /** Refuses input that goes on after its one item. */
  end(): void {
    this.#itemOffset = this.#offset
    if (this.#offset < this.#input.length) this.fail('the end of the input')
  }

  #within<V>(length: number, read: () => V): V {
    const outer = this.#remaining
    this.#remaining = length
    const value = read()
    this.#itemOffset = this.#offset
    if (this.hasMore()) this.fail('the end of the array')
    if (length === indefinite) this.#offset++
    this.#remaining = outer
    return value
  }

  #nextByte(): number {
    return this.#input[this.#offset] ?? this.fail('more input for the item')
  }

  #pass(length: number): number {
    if (length > this.#input.length - this.#offset) this.fail('more input for the item')
    this.#offset += length
    return length
  }

  #take(length: number): Uint8Array {
    this.#pass(length)
    return this.#input.subarray(this.#offset - length, this.#offset)
  }

  #item(type: MajorType, expected: string): number | bigint {
    this.#itemOffset = this.#offset
    if (!this.hasMore()) this.fail(`${expected}, not the end of the array,`)
    this.#remaining--
    return this.#head(type, expected)
  }

  /** Takes a head and gives its argument: a value, a length or a tag. */
  #head(type: MajorType, expected: string): number | bigint {
    const byte = this.#nextByte()
    if (majorTypes[byte >> 5] !== type) this.fail(expected)
    this.#offset++
    const info = byte & 31
    if (info < 24) return info
    const hasLength = type === 'bytes' || type === 'text' || type === 'array' || type === 'map'
    if (info === 31 && hasLength) return this.#lenient ? indefinite : this.fail('a definite length')
    if (info > 27) this.fail(expected)
    const bytes = this.#take(1 << (info - 24))
    const argument =
      info === 27 ? viewOf(bytes).getBigUint64(0) : bytes.reduce((sum, next) => sum * 256 + next)
    if (type === 'simple' && info === 24 && argument < 32) this.fail(expected)
    const least = info === 24 ? 24 : 2 ** (4 * bytes.length)
    if (argument < least && !this.#lenient) this.fail('the shortest form of a number')
    return argument <= Number.MAX_SAFE_INTEGER ? Number(argument) : argument
  }

  /** Passes over a string's content, whole or in chunks, and gives its length. */
  #passString(type: 'bytes' | 'text', declared: number): number {
    if (declared !== indefinite) return this.#pass(declared)
    let length = 0
    while (this.#nextByte() !== initial.break) length += this.#pass(Number(this.#head(type, 'a chunk')))
    this.#offset++
    return length
  }

  #string(type: 'bytes' | 'text', minBytes: number, maxBytes: number): Uint8Array {
    const declared = Number(this.#item(type, type))
    const start = this.#offset
    const length = this.#passString(type, declared)
    const end = this.#offset
    if (length < minBytes || length > maxBytes) {
      this.fail(`${minBytes < maxBytes ? 'at most ' : ''}${maxBytes} bytes, not ${length},`)
    }
    if (declared !== indefinite) return this.#input.subarray(start, end)
    // Chunks are measured first and read again, since a list of them could take far more memory than the input.
    const joined = new Uint8Array(length)
    this.#offset = start
    for (let filled = 0; filled < length; ) {
      const chunk = this.#take(Number(this.#head(type, 'a chunk')))
      joined.set(chunk, filled)
      filled += chunk.length
    }
    this.#offset = end
    return joined
  }
}

/**
 * Decodes one item that fills `bytes`, or refuses it under `code` with the place and cause.
 * Only definite, shortest forms pass, so a value has one encoding. `lenient` also takes the indefinite
 * lengths, chunked strings and wide numbers that Cardano's ledger reads. Byte strings may be views of `bytes`.
 */
export function decodeCbor<V>(
  bytes: Uint8Array,
  code: string,
  read: (cbor: CborReader) => V,
  { lenient = false }: { readonly lenient?: boolean } = {},
): Verdict<V> {
  const cbor = new CborReader(bytes, lenient)
  try {
    const value = read(cbor)
    cbor.end()
    return accept(value)
  } catch (error) {
    if (error instanceof Mismatch) return invalid(code, error.message)
    throw error
  }
}
