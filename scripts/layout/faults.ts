import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { readWorkspaces } from '../workspaces.js'
import { architecturePage, graphFaults, readGraph } from './graph.js'
import { lockfileFaults } from './lockfile.js'
import { purityFaults } from './purity.js'
import { readSources } from './sources.js'

/** Everything in a checkout that breaks the dependency table, the purity of packages or the lockfile's rules. */
export function layoutFaults(root: string): string[] {
  const read = (path: string): string => readFileSync(join(root, path), 'utf8')
  const graph = readGraph(read(architecturePage))
  const workspaces = readWorkspaces(root)
  return [
    ...[...graph.keys()]
      .filter((name) => !workspaces.some((workspace) => workspace.name === name))
      .map((name) => `${architecturePage}: there is no package ${name}`),
    ...workspaces.flatMap((workspace) => {
      const sources = readSources(workspace)
      return [
        ...graphFaults(workspace, sources, graph.get(workspace.name)),
        ...(workspace.path.startsWith('packages/') ? sources.flatMap(purityFaults) : []),
      ]
    }),
    ...lockfileFaults(read('package-lock.json')),
  ]
}
