import { fromId, QuorateError } from '@quorate/engine-api/basics'

/** An object within a genesis file. Like geth and Besu, it ignores the case of keys and any unknown ones. */
export class Section {
  readonly #path: string
  readonly #values = new Map<string, unknown>()

  constructor(path: string, json: unknown) {
    this.#path = path
    if (typeof json !== 'object' || json === null || Array.isArray(json))
      throw this.fault('', 'expected an object')
    for (const [key, value] of Object.entries(json)) {
      if (this.#values.has(key.toLowerCase()))
        throw this.fault(key, 'is given twice, in different letter case')
      if (value !== null) this.#values.set(key.toLowerCase(), value)
    }
  }

  /** In lower case. */
  get keys(): string[] {
    return [...this.#values.keys()]
  }

  fault(key: string, reason: string): QuorateError {
    return new QuorateError('bad-genesis', `${this.#place(key) || 'the genesis'}: ${reason}`)
  }

  /** For a key that has no default: `section.quantity(key) ?? section.missing(key)`. */
  missing(key: string): never {
    throw this.fault(key, 'is missing')
  }

  section(key: string): Section | undefined {
    const value = this.#values.get(key.toLowerCase())
    return value === undefined ? undefined : new Section(this.#place(key), value)
  }

  sections(key: string): Section[] {
    const value = this.#values.get(key.toLowerCase()) ?? []
    if (!Array.isArray(value)) throw this.fault(key, 'expected a list')
    return value.map((item, index) => new Section(`${this.#place(key)}[${index}]`, item))
  }

  /** A whole number in hex or decimal, quoted or not. */
  quantity(key: string, bits = 64): bigint | undefined {
    const value = this.#values.get(key.toLowerCase())
    if (value === undefined) return undefined
    const text = Number.isSafeInteger(value) || typeof value === 'bigint' ? String(value) : value
    if (
      typeof text !== 'string' ||
      !/^(0x[0-9a-f]{1,80}|\d{0,80})$/i.test(text) ||
      BigInt(text) >> BigInt(bits) > 0n
    ) {
      throw this.fault(
        key,
        `expected a whole number below 2^${bits}, in decimal or 0x hex, got ${JSON.stringify(text).slice(0, 90)}`,
      )
    }
    return BigInt(text)
  }

  count(key: string): number | undefined {
    const value = this.quantity(key, 53)
    return value === undefined ? undefined : Number(value)
  }

  bytes(key: string, length?: number): Uint8Array | undefined {
    const value = this.#values.get(key.toLowerCase())
    if (value === undefined) return undefined
    const bytes = this.hex(key, value)
    if (length !== undefined && bytes.length !== length)
      throw this.fault(key, `expected ${length} bytes, got ${bytes.length}`)
    return bytes
  }

  /** Reads `text`, which is the value of `key` or the key itself. */
  hex(key: string, text: unknown): Uint8Array {
    if (typeof text !== 'string' || !/^(0x)?[0-9a-f]*$/i.test(text))
      throw this.fault(key, 'expected hex digits, in quotes')
    if (text.length % 2 !== 0) throw this.fault(key, 'has an odd number of hex digits')
    return fromId(`0x${text.replace(/^0x/i, '')}`)
  }

  #place(key: string): string {
    return [this.#path, key.slice(0, 70)].filter(Boolean).join('.')
  }
}
