// Installs the packages outside the checkout, as their users will, and uses them there.
// Words on the command line choose steps: `npm run check:outside -- browser clique`.
import assert from 'node:assert/strict'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { checkInBrowser, engines } from './browser.js'
import { install, installAlone, listed } from './consumer.js'
import { checkExamples, checkTestExamples, codeBlocks, loadingEverything } from './examples.js'
import { checkCommands, checkComparison, compare } from './harness.js'
import { checkout } from './shell.js'
import { lintTarball, packAll, type Tarball } from './tarballs.js'

const scratch = mkdtempSync(join(tmpdir(), 'quorate-outside-'))
const tarballs = packAll(scratch)
const libraries = tarballs.filter(({ path }) => path.startsWith('packages/'))
const readme = (folder: string): string => readFileSync(join(folder, 'README.md'), 'utf8')

function once<V>(make: () => V): () => V {
  let made: V | undefined
  return () => {
    made ??= make()
    return made
  }
}

function installAll(name: string, ...flags: string[]): string {
  install(join(scratch, name), { dependencies: listed(tarballs) }, ...flags)
  return join(scratch, name)
}

const everything = once(() => installAll('everything'))
const expected = once(() => compare(checkout))

function checkAlone(tarball: Tarball): void {
  const folder = join(scratch, basename(tarball.path))
  const examples = codeBlocks(readme(tarball.folder), 'ts')
  assert.notEqual(examples.length, 0, 'the README has no ```ts example')
  installAlone(folder, tarball, tarballs)
  checkExamples(folder, [
    ...examples,
    loadingEverything(tarball.name, Object.keys(tarball.manifest.exports ?? {})),
  ])
}

/** Examples that need several packages: the main README's, and those written as tests. */
function checkTogether(): void {
  const pages = [checkout, ...tarballs.map(({ folder }) => folder)].map(readme)
  const isTest = (code: string): boolean => code.includes("from 'vitest'")
  const blocks = (page: string): string[] => [...codeBlocks(page, 'ts'), ...codeBlocks(page, 'js')]
  checkTestExamples(everything(), pages.flatMap(blocks).filter(isTest))
  const plain = codeBlocks(readme(checkout), 'ts').filter((code) => !isTest(code))
  if (plain.length > 0) checkExamples(everything(), plain)
}

function checkFromGit(): void {
  const folder = join(scratch, 'git')
  install(folder, {}, `git+${pathToFileURL(checkout)}`)
  checkComparison(folder, 'fast', expected())
}

type Step = readonly [title: string, check: () => unknown]

const steps: readonly Step[] = [
  ...tarballs.map((tarball): Step => [`tarball of ${tarball.name}`, () => lintTarball(tarball)]),
  ...libraries.map((tarball): Step => [`examples of ${tarball.name}, alone`, () => checkAlone(tarball)]),
  ['examples that use several packages', checkTogether],
  ['examples of @quorate/harness', () => checkCommands(everything(), readme(join(checkout, 'apps/harness')))],
  ['compare, from tarballs', () => checkComparison(everything(), 'fast', expected())],
  [
    'compare, with --omit=optional',
    () => checkComparison(installAll('portable', '--omit=optional'), 'portable', expected()),
  ],
  ['compare, from the last commit through git', checkFromGit],
  ...engines.map(
    (engine): Step => [
      `browser bundle of ${engine.name}`,
      () => checkInBrowser(join(everything(), engine.factory), engine),
    ],
  ),
]

const words = process.argv.slice(2)
const chosen = steps.filter(([title]) => words.every((word) => title.includes(word)))
assert.notEqual(chosen.length, 0, `no step's title has "${words.join(' ')}"`)
for (const [title, check] of chosen) {
  try {
    const remark = await check()
    console.log(`ok      ${title}${remark ? `: ${remark}` : ''}`)
  } catch (error) {
    console.log(`FAILED  ${title}\n${(error as Error).message}\n`)
    process.exitCode = 1
  }
}
if (process.exitCode) console.log(`The projects are kept in ${scratch}`)
else rmSync(scratch, { recursive: true })
