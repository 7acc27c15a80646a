import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { writeFiles } from '../outside/shell.js'

/** A folder of these files, which lasts as long as the current test. */
export function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  writeFiles(folder, files)
  return folder
}
