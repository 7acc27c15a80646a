import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'

/**
 * Deletes whatever in a package's `dist` has no source. Neither tsc nor a restore from turbo's cache does, and
 * emptying the folder first would pull files from under a running node.
 *
 * @param {string} folder
 */
export function removeStaleOutput(folder) {
  for (const path of readdirSync(join(folder, 'dist'), { recursive: true, encoding: 'utf8' })) {
    const source = join(folder, 'src', path.replace(/\.(js|d\.ts)(\.map)?$/, '.ts'))
    if (!existsSync(source)) rmSync(join(folder, 'dist', path), { recursive: true, force: true })
  }
}
