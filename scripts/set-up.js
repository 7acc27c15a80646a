// Installs and builds whatever is missing or outdated, so that `npm start` and `npm test` work on a fresh clone.
import { statSync } from 'node:fs'
import { runQuietly } from './quietly.js'

/** @param {string} path */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing dependencies and building. The first time takes a minute or so.')
  // The flags undo those of an enclosing `npm install --global --install-links` or `--omit=dev`.
  runQuietly('npm ci --global=false --install-links=false --include=dev --no-audit --loglevel=error')
}
runQuietly('npm run --silent build')
