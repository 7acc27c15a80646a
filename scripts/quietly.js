import { spawnSync } from 'node:child_process'

/**
 * Runs a step of setting up. If it fails, prints what it wrote and ends this process. Standard output stays free
 * for the command that follows, which may print JSON.
 *
 * @param {string} command
 * @param {Record<string, string>} [variables]
 */
export function runQuietly(command, variables = {}) {
  const env = { ...process.env, ...variables }
  const { status, stdout, stderr } = spawnSync(command, { shell: true, encoding: 'utf8', env })
  if (status === 0) return
  console.error(`${stdout}${stderr}\`${command}\` failed.`)
  process.exit(status ?? 1)
}
