// Bundles the package in the working folder. Node.js takes about a millisecond to load a module, however short,
// so a few chunks start a command far sooner than a file per source. Other packages are left outside.
import { readFileSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { build } from 'rolldown'

/**
 * Every source that a manifest's `exports` or `imports` name, at any depth of conditions.
 *
 * @param {unknown} target
 * @returns {string[]}
 */
function sourcesIn(target) {
  if (typeof target === 'string') return target.startsWith('./src/') ? [target] : []
  return Object.values(target ?? {}).flatMap(sourcesIn)
}

const manifest = JSON.parse(readFileSync('package.json', 'utf8'))
const entries = sourcesIn([manifest.exports, manifest.imports])

await build({
  input: Object.fromEntries(entries.map((source) => [source.slice('./src/'.length, -'.ts'.length), source])),
  external: (id) => !id.startsWith('.') && !isAbsolute(id),
  platform: 'neutral',
  preserveEntrySignatures: 'strict',
  output: {
    dir: 'dist',
    cleanDir: true,
    chunkFileNames: 'chunks/[name]-[hash].js',
    minifyInternalExports: false,
    sourcemap: true,
    sourcemapExcludeSources: true,
  },
})
