import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { quorate, scratch } from '../quorate.js'

export * from '../../../../packages/clique/test/chains.js'

/** Snapshots, or headers' bytes, as RLP back to back. */
export const rlp = (chain) => Buffer.concat(chain.map((item) => item.header?.bytes ?? item))

/** Runs `quorate clique` in a folder with these files. Objects are written as JSON. */
export function cliqueIn(files, words, options = {}) {
  const cwd = scratch()
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(
      join(cwd, name),
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    )
  }
  return quorate(['clique', ...words.split(' ')], { cwd, ...options })
}
