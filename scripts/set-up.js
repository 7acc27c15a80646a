// Installs and builds whatever is missing or outdated, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0

function run(command) {
  const env = { ...process.env, TURBO_TELEMETRY_DISABLED: '1' }
  // Standard output is kept for the command that follows, which may print JSON.
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2], env })
  if (status !== 0) process.exit(status ?? 1)
}

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  run('npm ci --include=dev --no-audit --loglevel=error')
}
run('npm run --silent build')
