import { printable } from './output.js'

/** Ends the command with exit code 2 and the cause in one message. `QUORATE_DEBUG=1` adds the stack. */
export function reportFailure(error: unknown): void {
  const text =
    error instanceof Error ? (process.env.QUORATE_DEBUG && error.stack) || error.message : String(error)
  process.stderr.write(`error: ${printable(text)}\n`)
  process.exitCode = 2
}
