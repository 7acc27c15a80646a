import { QuorateError } from '@quorate/engine-api/basics'
import { SettingsError } from '@quorate/engine-api/settings'
import {
  Composer,
  type CST,
  type Document,
  isCollection,
  isNode,
  Lexer,
  LineCounter,
  Parser,
  visit,
} from 'yaml'
import { readText } from './files.js'

const maxDocumentBytes = 4 << 20
const maxNesting = 32
const maxAliases = 100
const maxTokens = 500_000

type Path = readonly (string | number)[]
type Fault = (offset: number, reason: string, code?: string) => QuorateError

/** A JSON or YAML file that can say where each of its values came from. */
export interface SourceDocument {
  readonly value: unknown
  /**
   * Restates a `SettingsError` with its file, line and column, and returns any other error as it is.
   * `under` is where the value that was validated lies in the document.
   */
  locate(error: unknown, under?: Path): unknown
}

/** Feeds the parser one token at a time, so that a limit stops it at once. */
function* boundedTokens(text: string, lines: LineCounter, fault: Fault): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine)
  lines.addNewLine(0)
  let count = 0
  for (const source of new Lexer().lex(text)) {
    const { offset, stack } = parser
    for (const token of parser.next(source)) {
      yield token
      if (token.type === 'error') return
    }
    if (++count > maxTokens) throw fault(offset, `more than ${maxTokens} tokens`)
    if (stack.length > maxNesting && stack.filter((token) => 'items' in token).length > maxNesting) {
      throw fault(offset, `nested more than ${maxNesting} levels deep`)
    }
  }
  yield* parser.end()
}

/** The library's own check takes time in the square of a map's size. */
function refuseRepeatedKeys(document: Document, fault: Fault): void {
  visit(document, {
    Map(_key, { items }) {
      const seen = new Set<string>()
      for (const { key } of items) {
        if (seen.has(String(key))) throw fault(startOf(key), `the key ${key} is given twice`)
        seen.add(String(key))
      }
    },
  })
}

function startOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0
}

/** YAML would read an unquoted address or hash as a number, and round it, as it would a large amount. */
function keepLongNumbersAsText(document: Document): void {
  visit(document, {
    Scalar(_key, scalar) {
      const { value, source = '' } = scalar
      if (typeof value !== 'number') return
      const inexact = /^\d+$/.test(source) && !Number.isSafeInteger(value)
      if (inexact || /^0x.{14}|^[\da-fA-F]{32}/.test(source)) scalar.value = source
    },
  })
}

/** The start of the value at `path`, or of the nearest one around it. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents
  for (const key of path) {
    const child: unknown = isCollection(node) ? node.get(key, true) : undefined
    if (!isNode(child)) break
    node = child
  }
  return startOf(node)
}

/** Reads a JSON or YAML file of at most 4 MiB, 500,000 tokens, 32 levels and 100 aliases. */
export function openDocument(file: string): SourceDocument {
  const text = readText(file, maxDocumentBytes).replace(/\r\n?/g, '\n')
  const lines = new LineCounter()
  const fault: Fault = (offset, reason, code = 'bad-document') => {
    const { line, col } = lines.linePos(offset)
    return new QuorateError(code, `${file}:${line}:${col}: ${reason}`)
  }
  const composer = new Composer({ stringKeys: true, uniqueKeys: false })
  const [document, another] = composer.compose(boundedTokens(text, lines, fault), true, text.length)
  const problem = document?.errors[0] ?? document?.warnings[0]
  if (problem) {
    const hint = /^\s*\/[/*]/m.test(text) ? '; a comment starts with #' : ''
    throw fault(problem.pos[0], `not valid JSON or YAML: ${problem.message}${hint}`)
  }
  if (another) throw fault(another.range[0], 'expected one document, found another')
  if (!document?.contents) throw new QuorateError('bad-document', `${file} is empty`)
  refuseRepeatedKeys(document, fault)
  keepLongNumbersAsText(document)
  const locate = (error: unknown, under: Path = []): unknown => {
    if (!(error instanceof SettingsError)) return error
    const { code, path, message } = new SettingsError(error.code, [...under, ...error.path], error.reason)
    return fault(offsetOf(document, path), message, code)
  }
  try {
    return { value: document.toJS({ maxAliasCount: maxAliases }), locate }
  } catch (cause) {
    throw new QuorateError('bad-document', `${file}: ${(cause as Error).message}`, { cause })
  }
}

/** Reads a JSON or YAML file through `validate`, whose `SettingsError` gets the file, line and column. */
export function readDocument<V>(file: string, validate: (value: unknown) => V): V {
  const { value, locate } = openDocument(file)
  try {
    return validate(value)
  } catch (error) {
    throw locate(error)
  }
}
