import { batchOf, type ChainItem, corrupt, itemFromJson, maxItemBytes } from './items.js'

const maxNesting = 64

interface Value {
  readonly text: string
  readonly line: number
  readonly offset: number
}

/**
 * Cuts text into its values, so that `JSON.parse` never needs a whole file. They may follow one another, as
 * in JSON Lines, or lie in lists, as in a JSON file or batch replies. A bare word is a value too.
 */
class Splitter {
  line = 1
  offset = 0
  openLists = 0
  /** The value that is being read. */
  current: { text: string; readonly line: number; readonly offset: number } | undefined
  #depth = 0
  #quoted = false
  #escaped = false

  /** `text` has one character per byte. Stops with a reason at the first fault. */
  feed(text: string, values: Value[]): string | undefined {
    let start = 0
    for (let index = 0; index < text.length; index++) {
      const character = text.charAt(index)
      if (this.#quoted) {
        if (this.#escaped) this.#escaped = false
        else if (character === '\\') this.#escaped = true
        else if (character === '"') this.#quoted = false
      } else if (this.#depth === 0 && ' \t\r\n,[]'.includes(character)) {
        this.#end(text.slice(start, index), values)
        if (character === '[') this.openLists++
        if (character === ']' && --this.openLists < 0) return 'a list is closed that was never opened'
      } else {
        if (!this.current) {
          this.current = { text: '', line: this.line, offset: this.offset + index }
          start = index
        }
        if (character === '"') this.#quoted = true
        else if (character === '{' || character === '[') this.#depth++
        else if (this.#depth > 0 && (character === '}' || character === ']') && --this.#depth === 0) {
          this.#end(text.slice(start, index + 1), values)
        }
      }
      if (character === '\n') this.line++
      if (this.#depth + this.openLists > maxNesting) return `nested more than ${maxNesting} levels deep`
    }
    this.offset += text.length
    if (this.current) this.current.text += text.slice(start)
    return (this.current?.text.length ?? 0) > maxItemBytes
      ? `a value is above the limit of ${maxItemBytes} bytes`
      : undefined
  }

  #end(rest: string, values: Value[]): void {
    if (this.current) values.push({ ...this.current, text: this.current.text + rest })
    this.current = undefined
  }
}

function parseValue(text: string, origin: string): unknown {
  if (/^(0x)?[0-9a-f]+$/i.test(text)) return text
  try {
    return JSON.parse(text)
  } catch (error) {
    throw corrupt(
      origin,
      `expected a block in valid JSON, or its RLP in hex or binary (${(error as Error).message})`,
    )
  }
}

async function* texts(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let first = true
  for await (const chunk of chunks) {
    // Every field that is read is ASCII, and one character per byte keeps offsets true.
    const text = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString('latin1')
    yield first ? text.replace(/^\xef\xbb\xbf/, '   ') : text
    first = false
  }
  yield ' '
}

/** Reads `eth_getBlockByNumber` results as JSON or JSON Lines, and headers in hex. */
export async function* readJson(
  chunks: AsyncIterable<Uint8Array>,
  at: (offset: number) => string,
): AsyncGenerator<ChainItem[]> {
  const splitter = new Splitter()
  const place = ({ line, offset }: Omit<Value, 'text'>): string => `${at(offset)}, line ${line}`
  for await (const text of texts(chunks)) {
    const values: Value[] = []
    const fault = splitter.feed(text, values)
    yield* batchOf((items) => {
      for (const value of values) items.push(itemFromJson(parseValue(value.text, place(value)), place(value)))
    })
    if (fault) throw corrupt(place(splitter.current ?? splitter), fault)
  }
  if (splitter.current || splitter.openLists > 0) {
    throw corrupt(
      place(splitter.current ?? { line: splitter.line, offset: splitter.offset - 1 }),
      'the file is cut short',
    )
  }
}
