import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { removeStaleOutput } from '../stale-output.js'
import { folderOf } from './folder.js'

test('a build keeps only the output of sources that still exist', () => {
  const kept = ['a.node.d.ts', 'a.node.d.ts.map', 'a.node.js', 'a.node.js.map']
  const paths = [
    'src/a.node.ts',
    ...[...kept, 'b.js', 'b.d.ts', 'gone/a.node.js'].map((name) => `dist/${name}`),
  ]
  const folder = folderOf(Object.fromEntries(paths.map((path) => [path, ''])))
  removeStaleOutput(folder)
  expect(readdirSync(join(folder, 'dist')).sort()).toEqual(kept)
})
