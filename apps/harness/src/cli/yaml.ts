import { createRequire } from 'node:module'
import { QuorateError } from '@quorate/engine-api/basics'
import { SettingsError } from '@quorate/engine-api/settings'
import type { CST, Document, LineCounter } from 'yaml'

export const maxNesting = 32
const maxAliases = 100
export const maxTokens = 500_000

/** The library takes longer to load than Node.js does to start, so it waits for the first file that needs it. */
function yaml(): typeof import('yaml') {
  return createRequire(import.meta.url)('yaml')
}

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
  const { Lexer, Parser } = yaml()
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
  yaml().visit(document, {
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
  return (yaml().isNode(node) && node.range?.[0]) || 0
}

/** YAML would read an unquoted address or hash as a number, and round it, as it would a large amount. */
function keepLongNumbersAsText(document: Document): void {
  yaml().visit(document, {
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
  const { isCollection, isNode } = yaml()
  let node: unknown = document.contents
  for (const key of path) {
    const child: unknown = isCollection(node) ? node.get(key, true) : undefined
    if (!isNode(child)) break
    node = child
  }
  return startOf(node)
}

/** Parses a file's JSON or YAML, of at most 500,000 tokens, 32 levels and 100 aliases. */
export function parseYaml(file: string, text: string): SourceDocument {
  const { Composer, LineCounter } = yaml()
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
