import { describe, expect, test } from 'vitest'
import { layoutFaults } from '../layout/faults.js'
import { folderOf } from './folder.js'

const manifest = (name, ...needs) =>
  JSON.stringify({
    name: `@quorate/${name}`,
    dependencies: Object.fromEntries(needs.map((need) => [`@quorate/${need}`, '*'])),
  })
const table = (...rows) => `# A\n\n| Package | Depends on |\n| --- | --- |\n${rows.join('\n')}\n\nText.\n`
const rows = ['| `@quorate/base` | |', '| `@quorate/engine` | `@quorate/base` |', '| `@quorate/app` | |']
const rule = 'packages/base/src/rule.ts'

const faultsWith = (changes) =>
  layoutFaults(
    folderOf({
      'docs/architecture.md': table(...rows),
      'package-lock.json': '{"packages":{}}',
      'packages/base/package.json': manifest('base'),
      [rule]: 'export const one = 1',
      'packages/engine/package.json': manifest('engine', 'base'),
      'packages/engine/src/index.ts': "export * from '@quorate/base/subpath'",
      'apps/app/package.json': manifest('app'),
      'apps/app/src/main.ts': "import 'node:fs'\nconsole.log(Date.now())",
      ...changes,
    }),
  )

describe('the dependency table', () => {
  test('holds when manifests and imports agree with it', () => {
    expect(faultsWith({})).toEqual([])
  })

  test.each([
    [
      { [rule]: "import type { T } from '@quorate/engine'" },
      `${rule}:1: @quorate/base may not import @quorate/engine`,
    ],
    [
      { [rule]: "\nawait import('@quorate/engine')" },
      `${rule}:2: @quorate/base may not import @quorate/engine`,
    ],
    [{ [rule]: "import '../../engine/src/index.js'" }, 'lies outside the package'],
    [{ 'packages/base/package.json': manifest('base', 'engine') }, 'may not depend on @quorate/engine'],
    [{ 'packages/engine/package.json': manifest('engine') }, '@quorate/base is missing'],
    [{ 'packages/engine/src/index.ts': '' }, 'never imports @quorate/base'],
    [{ 'docs/architecture.md': table(...rows.slice(1)) }, 'no row for @quorate/base'],
    [{ 'docs/architecture.md': table(...rows, '| `@quorate/gone` | |') }, 'no package @quorate/gone'],
  ])('is broken by %j', (changes, fault) => {
    expect(faultsWith(changes)).toEqual([expect.stringContaining(fault)])
  })
})

describe("a package's file", () => {
  test.each([
    ["import { readFileSync } from 'node:fs'", 'node:fs needs Node.js'],
    ["await import('crypto')", 'crypto needs Node.js'],
    ["export * from './fast.node.js'", './fast.node.js needs Node.js'],
    ['export let bytes: Buffer', 'Buffer needs Node.js'],
    ['export const a = { process }', 'process needs Node.js'],
    ["export const a = fetch('')", 'fetch does I/O'],
    ['export const a = Date.now()', 'Date reads a clock'],
    ['export const a = globalThis.Date', 'globalThis reaches any global'],
    ['export const a = Math.random()', 'Math.random is ambient randomness'],
    ['export const a = crypto.getRandomValues(b)', 'crypto is ambient randomness'],
    ["import { randomBytes as draw } from '@noble/hashes/utils.js'", 'randomBytes is ambient randomness'],
    ["export const a = 'a'.localeCompare('b')", 'localeCompare depends on the locale'],
  ])('may not say %s', (code, fault) => {
    expect(faultsWith({ [rule]: code })).toEqual([`${rule}:1: ${fault}`])
  })

  test('may use those words for its own things', () => {
    const code =
      'export const f = (crypto, { process: p }) => ({ crypto, fetch: p.fetch, a: p.random() }) // Date'
    expect(faultsWith({ [rule]: code })).toEqual([])
  })

  test('may use Node.js if its name says so', () => {
    expect(faultsWith({ 'packages/base/src/fast.node.ts': "import 'node:fs'\nBuffer.alloc(1)" })).toEqual([])
  })
})

test.each([
  [{ 'node_modules/a': { resolved: 'https://registry.invalid/a.tgz' } }, 'names the address'],
  [
    { 'node_modules/a': { optionalDependencies: { 'a-darwin': '1' } } },
    'lacks its optional dependency a-darwin',
  ],
  [{ 'packages/base/node_modules/a': {} }, 'is not hoisted'],
])('the lockfile may not hold %j', (packages, fault) => {
  expect(faultsWith({ 'package-lock.json': JSON.stringify({ packages }) })).toEqual([
    expect.stringContaining(fault),
  ])
})
