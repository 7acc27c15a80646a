import assert from 'node:assert/strict'
import { join } from 'node:path'
import { codeBlocks } from './examples.js'
import { run } from './shell.js'

interface Run {
  readonly engine: string
  readonly crypto: string
  readonly height: number
  readonly violations: readonly unknown[]
  readonly digest: string
}

/** Small, because the portable back ends sign about ten times slower. */
const comparison = ['compare', '--nodes', '4', '--duration', '5m', '--json']

/** A small comparison by the `quorate` that a project has installed. */
export function compare(folder: string): Run[] {
  return JSON.parse(run(folder, join(folder, 'node_modules', '.bin', 'quorate'), ...comparison)).runs
}

/** Throws unless an installed `quorate` uses this back end and gives the same histories as the checkout's. */
export function checkComparison(folder: string, crypto: string, expected: readonly Run[]): void {
  assert.deepEqual(
    compare(folder).map((got) => [got.engine, got.crypto, got.height > 0, got.violations, got.digest]),
    expected.map(({ engine, digest }) => [engine, crypto, true, [], digest]),
  )
}

/** Runs the `npx quorate` lines of a page in a project that has the command installed. */
export function checkCommands(folder: string, markdown: string): void {
  const lines = codeBlocks(markdown, 'sh').flatMap((block) => block.match(/^npx quorate .*/gm) ?? [])
  assert.notEqual(lines.length, 0, 'the page has no `npx quorate` line')
  for (const line of lines) run(folder, 'sh', '-c', line.replace('npx', 'npx --no --'))
}
