/** Text with its control characters spelled out, line breaks apart, so that input cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(
    /(?!\n)[\p{Cc}\p{Bidi_Control}]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

/** JSON with bigints as decimal strings. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(
    value,
    (_key, item: unknown) => (typeof item === 'bigint' ? item.toString() : item),
    indent,
  )
}

/** Prints a command's result on standard output: `value` with `--json`, else the lines. */
export function printResult(
  options: { readonly json?: boolean },
  value: unknown,
  lines: () => readonly string[],
): void {
  process.stdout.write(`${options.json ? toJson(value, 2) : printable(lines().join('\n'))}\n`)
}

/** Prints a remark on standard error, where it does not disturb `--json`. */
export function printRemark(text: string): void {
  process.stderr.write(`${printable(text)}\n`)
}

/** Lays rows out in columns under the first. Columns of figures are aligned to the right. */
export function formatTable(rows: readonly (readonly (string | number | bigint)[])[]): string[] {
  const cells = rows.map((row) => row.map(String))
  const columns = (cells[0] ?? []).map((_title, column) => ({
    width: cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
    figures:
      cells
        .slice(1)
        .every((row) => /^(-?[\d.,]*(e[-+]?\d+)?( ?[a-zA-Zµ%/]{1,4})?)$/.test(row[column] ?? '')) &&
      cells.slice(1).some((row) => /\d/.test(row[column] ?? '')),
  }))
  return cells.map((row) =>
    columns
      .map(({ width, figures }, column) => (row[column] ?? '')[figures ? 'padStart' : 'padEnd'](width))
      .join('  ')
      .trimEnd(),
  )
}
