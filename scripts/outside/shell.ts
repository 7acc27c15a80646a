import { spawnSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

/** The root of this checkout. */
export const checkout = fileURLToPath(new URL('../..', import.meta.url))

/** A program that the checkout has installed. */
export const tool = (name: string): string => join(checkout, 'node_modules', '.bin', name)

const limitMs = 10 * 60_000

/** Runs a program and returns its standard output. Throws with all that it wrote if it fails. */
export function run(folder: string, program: string, ...words: string[]): string {
  // `npm run` hands down the checkout's place and programs, which a user's shell would not have.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name),
    ),
  )
  env.PATH = env.PATH?.split(delimiter)
    .filter((entry) => !entry.startsWith(checkout))
    .join(delimiter)
  const { status, stdout, stderr, error } = spawnSync(program, words, {
    cwd: folder,
    env,
    encoding: 'utf8',
    timeout: limitMs,
    maxBuffer: 2 ** 26,
  })
  if (status === 0) return stdout
  throw new Error(
    `${[program, ...words].join(' ')} failed\n${error?.message ?? ''}${stdout ?? ''}${stderr ?? ''}`,
  )
}

/** Writes files by their paths under a folder, making the folders they need. */
export function writeFiles(folder: string, files: Readonly<Record<string, string>>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), text)
  }
}
