import { QuorateError } from '@quorate/engine-api/basics'
import { SettingsError } from '@quorate/engine-api/settings'
import {
  type CST,
  type Document,
  isCollection,
  isNode,
  LineCounter,
  Parser,
  parseDocument,
  visit,
} from 'yaml'
import { readText } from './files.js'

const maxDocumentBytes = 4 << 20
const maxNesting = 32
const maxAliases = 100

type Path = readonly (string | number)[]

/** A JSON or YAML file that can say where each of its values came from. */
export interface SourceDocument {
  readonly value: unknown
  /**
   * Restates a `SettingsError` with its file, line and column, and returns any other error as it is.
   * `under` is where the value that was validated lies in the document.
   */
  locate(error: unknown, under?: Path): unknown
}

/** Building a document recurses, so its depth is bounded while it is still a stream of tokens. */
function findTooDeep(token: CST.Token | null | undefined, depth: number): CST.Token | undefined {
  if (token?.type === 'document') return findTooDeep(token.value, depth)
  if (!token || !('items' in token)) return undefined
  if (depth === maxNesting) return token
  for (const { key, value } of token.items) {
    const found = findTooDeep(key, depth + 1) ?? findTooDeep(value, depth + 1)
    if (found) return found
  }
  return undefined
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
  return (isNode(node) && node.range?.[0]) || 0
}

/** Reads a JSON or YAML file of at most 4 MiB, 32 levels and 100 aliases. */
export function openDocument(file: string): SourceDocument {
  const text = readText(file, maxDocumentBytes)
  const lines = new LineCounter()
  const fault = (code: string, offset: number, reason: string): QuorateError => {
    const { line, col } = lines.linePos(offset)
    return new QuorateError(code, `${file}:${line}:${col}: ${reason}`)
  }
  for (const token of new Parser(lines.addNewLine).parse(text)) {
    const deep = findTooDeep(token, 0)
    if (deep) throw fault('bad-document', deep.offset, `nested more than ${maxNesting} levels deep`)
  }
  const document = parseDocument(text, { prettyErrors: false, stringKeys: true })
  const [problem] = [...document.errors, ...document.warnings]
  if (problem) {
    const reason = problem.code === 'MULTIPLE_DOCS' ? 'expected one document, found another' : problem.message
    throw fault('bad-document', problem.pos[0], reason)
  }
  if (document.contents === null) throw new QuorateError('bad-document', `${file} is empty`)
  keepLongNumbersAsText(document)
  const locate = (error: unknown, under: Path = []): unknown => {
    if (!(error instanceof SettingsError)) return error
    const { code, path, message } = new SettingsError(error.code, [...under, ...error.path], error.reason)
    return fault(code, offsetOf(document, path), message)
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
