import { isBuiltin } from 'node:module'
import { gzipSync } from 'node:zlib'
import { build, type Plugin } from 'vite'
import { writeFiles } from './shell.js'

/** Left alone, Vite only warns, and puts an empty module in a built-in's place. */
const refuseBuiltIns: Plugin = {
  name: 'refuse-built-ins',
  enforce: 'pre',
  resolveId(specifier, importer) {
    if (isBuiltin(specifier)) this.error(`${importer} imports ${specifier}, which no browser has`)
  },
}

/** Builds a page that runs `script` into `folder/dist`, with no polyfill, and says how large its code is. */
export async function bundlePage(folder: string, script: string): Promise<string> {
  writeFiles(folder, { 'index.html': '<script type="module" src="./page.js"></script>', 'page.js': script })
  const built = await build({ root: folder, configFile: false, logLevel: 'error', plugins: [refuseBuiltIns] })
  const chunks = [built]
    .flat()
    .flatMap((result) => ('output' in result ? result.output : []))
    .flatMap((file) => (file.type === 'chunk' ? [Buffer.from(file.code)] : []))
  const kilobytes = (parts: readonly Buffer[]): number => Math.round(Buffer.concat(parts).length / 1000)
  return `${kilobytes(chunks)} kB, ${kilobytes(chunks.map((chunk) => gzipSync(chunk)))} kB gzipped`
}
