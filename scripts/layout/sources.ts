import { readdirSync } from 'node:fs'
import { join, sep } from 'node:path'
import ts from 'typescript'
import type { Workspace } from '../workspaces.js'

/** A parsed file of a package's `src`. */
export interface Source {
  /** From the root of the checkout, with forward slashes. */
  readonly path: string
  readonly tree: ts.SourceFile
  /** What it imports, statically, lazily or by `require`. */
  readonly imports: readonly ts.FileReference[]
  /** Whether the file declares or imports this name, so that it is no global. */
  declares(name: ts.Identifier): boolean
}

/** Parses each source file of a package alone, with no library and no import followed. */
export function readSources({ folder, path }: Workspace): Source[] {
  return readdirSync(join(folder, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .flatMap((name) => {
      const program = ts.createProgram([join(folder, 'src', name)], {
        noLib: true,
        noResolve: true,
        types: [],
      })
      return program.getSourceFiles().map((tree) => ({
        path: `${path}/src/${name.replaceAll(sep, '/')}`,
        tree,
        imports: ts.preProcessFile(tree.text, true, true).importedFiles,
        declares: (identifier) =>
          program.getTypeChecker().resolveName(identifier.text, identifier, ts.SymbolFlags.All, true) !==
          undefined,
      }))
    })
}

/** `path:line` of an offset in a file. */
export function placeOf({ path, tree }: Source, offset: number): string {
  return `${path}:${tree.getLineAndCharacterOfPosition(offset).line + 1}`
}
