import { QuorateError } from '@quorate/engine-api/basics'
import type { Options } from 'csv-parse/sync'
import { namesPoolId } from './columns.js'
import type { Table } from './table.js'

/** The header and the rows. */
interface Records {
  readonly cells: readonly string[][]
  /** The line, from 1, on which a record ends. Asked only for a message. */
  lineOf(record: number): number
}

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

/** A record for each line that is not empty. */
function splitRecords(lines: readonly string[], delimiter: string): Records {
  const filled = (line: string): boolean => line !== ''
  return {
    cells: lines.filter(filled).map((line) => line.split(delimiter)),
    lineOf: (record) => lines.flatMap((line, index) => (filled(line) ? index + 1 : []))[record] ?? 0,
  }
}

/** As `splitRecords`, where quotes may hide a delimiter or a line break. */
async function parseRecords(path: string, lines: readonly string[], delimiter: string): Promise<Records> {
  const { CsvError, parse } = await import('csv-parse/sync')
  const source = lines.join('\n')
  const options: Options = { delimiter, relax_column_count: true, relax_quotes: true, skip_empty_lines: true }
  const lineOf = (record: number): number => {
    let line = 0
    const note: Options['on_record'] = (_record, context) => {
      line = context.lines
      return null
    }
    parse(source, { ...options, to: record + 1, on_record: note })
    return line
  }
  try {
    return { cells: parse(source, options), lineOf }
  } catch (error) {
    throw error instanceof CsvError ? new QuorateError('bad-csv', `${path}: ${error.message}`) : error
  }
}

/** Reads a CSV with any usual delimiter and line ending, under any title. */
export async function readCsvTable(path: string, text: string): Promise<Table> {
  const lines = text.split(/\r\n?|\n/)
  const { index, delimiter } = findHeader(path, lines)
  // Titles and remarks are blanked and not cut, so that line numbers stay the file's.
  const body = lines.map((line, number) => {
    if (number === index) return line.replace(/\s\/\/[^"]*/, '')
    return number < index || line.startsWith('#') ? '' : line
  })
  // Few stake files have quotes, and the parser costs as much as all the rest of the reading.
  const { cells, lineOf } = body.some((line) => line.includes('"'))
    ? await parseRecords(path, body, delimiter)
    : splitRecords(body, delimiter)
  const [columns = [], ...rows] = cells.map((row) => row.map(unwrapCell))
  return { path, columns, rows, placeOf: (row) => `line ${lineOf(row + 1)}` }
}

/** Without padding, and without the `="..."` or `'` by which a spreadsheet is told to keep digits as text. */
function unwrapCell(cell: string): string {
  return cell.trim().replace(/^(?:=?"(.*)"$|')/, '$1')
}
