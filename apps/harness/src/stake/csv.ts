import { QuorateError } from '@quorate/engine-api/basics'
import { CsvError, type Options, parse } from 'csv-parse/sync'
import { namesPoolId } from './columns.js'
import type { Table } from './table.js'

const delimiters = [',', ';', '\t', '|']
const maxTitleLines = 100
const holdsPoolId = /[0-9a-f]{56}|pool1[0-9a-z]{51}/i

/** The last line above the pools that names their column. What lies above it is a title. */
function findHeader(path: string, lines: readonly string[]): { index: number; delimiter: string } {
  let header: { index: number; delimiter: string } | undefined
  for (const [index, line] of lines.slice(0, maxTitleLines + 1).entries()) {
    const start = line.slice(0, 4096)
    if (header && holdsPoolId.test(start)) break
    const delimiter = delimiters.find((mark) => start.includes(mark) && start.split(mark).some(namesPoolId))
    if (delimiter) header = { index, delimiter }
  }
  if (header) return header
  throw new QuorateError(
    'missing-header',
    `${path} is neither JSON, which starts with { or [, nor a CSV with a header such as "pool_id,stake"`,
  )
}

/** Reads a CSV with any usual delimiter and line ending, under any title. */
export function readCsvTable(path: string, text: string): Table {
  const lines = text.split(/\r\n?|\n/)
  const { index, delimiter } = findHeader(path, lines)
  // Titles and remarks are blanked and not cut, so that the parser's line numbers are the file's.
  const body = lines.map((line, number) => {
    if (number === index) return line.replace(/\s\/\/[^"]*/, '')
    return number < index || line.startsWith('#') ? '' : line
  })
  const source = body.join('\n')
  const options: Options = { delimiter, relax_column_count: true, relax_quotes: true, skip_empty_lines: true }
  const placeOf = (row: number): string => {
    let line = 0
    const note: Options['on_record'] = (_record, context) => {
      line = context.lines
      return null
    }
    parse(source, { ...options, to: row + 2, on_record: note })
    return `line ${line}`
  }
  try {
    const [columns = [], ...rows] = parse(source, options).map((row) => row.map(unwrapCell))
    return { path, columns, rows, placeOf }
  } catch (error) {
    throw error instanceof CsvError ? new QuorateError('bad-csv', `${path}: ${error.message}`) : error
  }
}

/** Without padding, and without the `="..."` or `'` by which a spreadsheet is told to keep digits as text. */
function unwrapCell(cell: string): string {
  return cell.trim().replace(/^(?:=?"(.*)"$|')/, '$1')
}
