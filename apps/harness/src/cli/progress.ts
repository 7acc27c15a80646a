/** A line on standard error that is redrawn in place. */
export interface ProgressBar {
  /** `share` runs from 0 to 1. */
  show(share: number): void
  clear(): void
}

const width = 30

/** A bar on a terminal, and nothing anywhere else. */
export function progressBar(label: string): ProgressBar {
  let shown = ''
  const draw = (line: string): void => {
    if (process.stderr.isTTY && line !== shown) process.stderr.write(`\r${line.padEnd(shown.length)}\r`)
    shown = line
  }
  return {
    show: (share) =>
      draw(
        `${label} [${'#'.repeat(Math.round(share * width)).padEnd(width, '.')}] ${Math.floor(share * 100)}%`,
      ),
    clear: () => draw(''),
  }
}
