import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Trial } from './measure.js'

/** The built command. */
export const bin: string = fileURLToPath(new URL('../apps/harness/bin/quorate.js', import.meta.url))

/** For `--import`: makes a process end its standard error with its peak memory in kibibytes. */
export const reportPeak: string = `data:text/javascript,${encodeURIComponent(`
  import { isMainThread } from 'node:worker_threads'
  if (isMainThread) process.on('exit', () => console.error(process.resourceUsage().maxRSS))`)}`

/** Extra certificates slow every start of Node.js, the baseline's too, and would flatter the ratios. */
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined }

/** Runs Node.js to its end and returns its output. */
export function node(args: readonly string[], cwd?: string): string {
  return execFileSync(process.execPath, args, {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: 2 ** 30,
  })
}

/** Runs `quorate` to its end and returns its output. Throws unless it exits with 0. */
export function quorate(args: readonly string[], cwd?: string): string {
  return node([bin, ...args], cwd)
}

/** Runs a line of `quorate`. Most commands never replace a file, so each run has a new name for `OUT`. */
export function running(line: string, folder: string): Trial {
  return () => {
    const words = line.replace('OUT', randomBytes(8).toString('hex')).split(' ')
    return () => quorate(words, folder)
  }
}

/** An empty folder that is removed when the process ends. */
export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-bench-'))
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }))
  return folder
}
