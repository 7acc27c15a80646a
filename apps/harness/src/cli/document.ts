import { readText } from './files.js'
import { maxNesting, maxTokens, parseYaml, type SourceDocument } from './yaml.js'

const maxDocumentBytes = 4 << 20

/** A value as the harness writes it to a JSON file. */
export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`
}

function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true
  return levels > 0 && Object.values(value).every((child: unknown) => nestsWithin(child, levels - 1))
}

/**
 * The value of a text that is just as `formatJson` writes it, and within every limit. Such a text repeats no key
 * and rounds no number, so the YAML parser would find nothing to add.
 */
function parseOwnJson(text: string): unknown {
  if (text.length > maxTokens || / \d{16}/.test(text)) return undefined
  try {
    const value: unknown = JSON.parse(text)
    // The depth comes first, because indenting a deep value can make it a thousand times as long.
    const isOwn = typeof value === 'object' && nestsWithin(value, maxNesting) && formatJson(value) === text
    return isOwn ? value : undefined
  } catch {
    return undefined
  }
}

/** Reads a JSON or YAML file of at most 4 MiB, 500,000 tokens, 32 levels and 100 aliases. */
export function openDocument(file: string): SourceDocument {
  const text = readText(file, maxDocumentBytes).replace(/\r\n?/g, '\n')
  const value = parseOwnJson(text)
  if (value === undefined) return parseYaml(file, text)
  return { value, locate: (error, under) => parseYaml(file, text).locate(error, under) }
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
