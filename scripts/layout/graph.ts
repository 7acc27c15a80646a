import { posix } from 'node:path'
import { scope, type Workspace } from '../workspaces.js'
import { placeOf, type Source } from './sources.js'

/** The page whose table says which package may depend on which. */
export const architecturePage = 'docs/architecture.md'

const namesIn = (text: string): string[] => text.match(new RegExp(`${scope}[\\w-]+`, 'g')) ?? []

/** The rows under "Package | Depends on": each package's name, then those it depends on. */
export function readGraph(markdown: string): Map<string, string[]> {
  const rows = /^\| *Package *\| *Depends on *\|\r?\n.*\r?\n((?:\|.*\r?\n)*)/m.exec(markdown)?.[1] ?? ''
  return new Map(
    rows
      .split('\n')
      .map(namesIn)
      .flatMap(([name, ...needs]) => (name ? [[name, needs]] : [])),
  )
}

/** Where a package's manifest or imports differ from its row of the table, in either direction. */
export function graphFaults(
  { name, path, siblings }: Workspace,
  sources: readonly Source[],
  allowed: readonly string[] | undefined,
): string[] {
  if (!allowed) return [`${architecturePage}: the table has no row for ${name}`]
  const faults: string[] = []
  const imported = new Set<string>()
  for (const source of sources) {
    for (const { fileName, pos } of source.imports) {
      const target = posix.join(posix.dirname(source.path), fileName)
      if (fileName.startsWith('.') && !target.startsWith(`${path}/`)) {
        faults.push(`${placeOf(source, pos)}: ${fileName} lies outside the package`)
      }
      for (const other of namesIn(fileName)) {
        imported.add(other)
        if (!allowed.includes(other)) faults.push(`${placeOf(source, pos)}: ${name} may not import ${other}`)
      }
    }
  }
  for (const other of siblings) {
    if (!allowed.includes(other)) faults.push(`${path}/package.json: ${name} may not depend on ${other}`)
  }
  for (const other of allowed) {
    if (!siblings.includes(other)) faults.push(`${path}/package.json: ${other} is missing`)
    if (!imported.has(other)) faults.push(`${architecturePage}: ${name} never imports ${other}`)
  }
  return faults
}
