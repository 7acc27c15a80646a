import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { present } from '@quorate/engine-api/basics'
import { readWorkspaces, type Workspace } from '../workspaces.js'
import { checkout, run, tool } from './shell.js'

/** A package as it would be published. */
export interface Tarball extends Workspace {
  readonly file: string
  readonly contents: readonly string[]
}

/** Packs every package, as built, into a folder. */
export function packAll(folder: string): Tarball[] {
  const packed: { name: string; filename: string; files: { path: string }[] }[] = JSON.parse(
    run(checkout, 'npm', 'pack', '--workspaces', '--json', '--pack-destination', folder),
  )
  return readWorkspaces(checkout).map((workspace) => {
    const { filename, files } = present(packed.find(({ name }) => name === workspace.name))
    return { ...workspace, file: join(folder, filename), contents: files.map(({ path }) => path) }
  })
}

/** Throws unless a tarball has its licence and README and passes publint and arethetypeswrong. */
export function lintTarball({ file, folder, contents }: Tarball): void {
  const missing = ['LICENSE', 'README.md'].filter((name) => !contents.includes(name))
  if (missing.length > 0) throw new Error(`the tarball lacks ${missing.join(' and ')}`)
  if (!readFileSync(join(folder, 'LICENSE')).equals(readFileSync(join(checkout, 'LICENSE')))) {
    throw new Error("its LICENSE differs from the repository's")
  }
  run(checkout, tool('publint'), 'run', file, '--strict')
  run(checkout, tool('attw'), file, '--profile', 'esm-only', '--no-definitely-typed', '--no-color')
}
