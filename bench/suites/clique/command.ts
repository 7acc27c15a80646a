import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

const bin = fileURLToPath(new URL('../../../apps/harness/bin/quorate.js', import.meta.url))

/** Runs Node.js as a whole process, and rejects unless it exits with 0. */
export function node(...args: readonly string[]): Promise<{ stdout: string; stderr: string }> {
  return promisify(execFile)(process.execPath, args, { maxBuffer: 1 << 26 })
}

export function cliqueCommand(...args: readonly string[]): string[] {
  return [bin, 'clique', ...args]
}

/** A folder that lasts as long as this process. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-bench-'))
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }))
  return folder
}
