import { stringify } from 'csv-stringify/sync'

/** Rows as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function toCsv(rows: readonly (readonly (string | number | bigint)[])[]): string {
  return stringify([...rows], { escape_formulas: true })
}
