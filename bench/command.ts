import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { costRatio, interleave, type Row, type Trial } from './measure.js'

/** The built command. */
export const bin: string = fileURLToPath(new URL('../apps/harness/bin/quorate.js', import.meta.url))

/** For `--import`: makes a process end its standard error with its peak memory in kibibytes. */
export const reportPeak: string = `data:text/javascript,${encodeURIComponent(`
  import { isMainThread } from 'node:worker_threads'
  if (isMainThread) process.on('exit', () => console.error(process.resourceUsage().maxRSS))`)}`

/** Extra certificates slow every start of Node.js, the baseline's too, and would flatter the ratios. */
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined }

function node(args: readonly string[], cwd?: string): string {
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

/** A command's whole process against one that does nothing. */
export async function startUpRow(name: string, ours: Trial, target = 6): Promise<Row> {
  const times = await interleave({ ours, baseline: () => () => node(['-e', '0']) }, 9)
  return costRatio({ name, ...times, against: 'node -e 0' }, target)
}

/** An empty folder that is removed when the process ends. */
export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-bench-'))
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }))
  return folder
}
