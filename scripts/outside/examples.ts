import ts from 'typescript'
import { run, tool, writeFiles } from './shell.js'

/** A strict project that checks the packages' declarations too, and knows only what a browser has. */
const compilerOptions = {
  target: 'es2023',
  module: 'nodenext',
  lib: ['es2023', 'dom'],
  types: [],
  strict: true,
  noUncheckedIndexedAccess: true,
  exactOptionalPropertyTypes: true,
  skipDefaultLibCheck: true,
}

/** The fenced blocks of one language in a page. */
export function codeBlocks(markdown: string, language: string): string[] {
  const fence = new RegExp(`^\`\`\`${language}\\r?\\n([^]*?)^\`\`\``, 'gm')
  return Array.from(markdown.matchAll(fence), ([, code = '']) => code)
}

/** As a `.cts` file, whose imports compile to `require` and which has no top-level await. */
function forRequire(code: string): string {
  const { statements } = ts.createSourceFile('example.ts', code, ts.ScriptTarget.Latest)
  const end = statements.findLast(ts.isImportDeclaration)?.end ?? 0
  return `${code.slice(0, end)}\nasync function main() {${code.slice(end)}}\nvoid main()\n`
}

/** Runs an example. A comment that ends a `console.log` line is what that line must print. */
function runExample(folder: string, file: string, code: string): void {
  const output = run(folder, process.execPath, file)
  for (const [, promised = ''] of code.matchAll(/console\.log\(.*\) \/\/ (.*\S)/g)) {
    if (!output.split('\n').includes(promised)) {
      throw new Error(`${file} should print "${promised}", but printed:\n${output}`)
    }
  }
}

/** Type-checks and runs each example in a project: as plain JavaScript from ESM, and compiled to `require`. */
export function checkExamples(folder: string, examples: readonly string[]): void {
  const files = examples.flatMap((code, index) => [
    [`example-${index}.mts`, code],
    [`example-${index}.cts`, forRequire(code)],
  ])
  const tsconfig = { compilerOptions, files: files.map(([name]) => name) }
  writeFiles(folder, { ...Object.fromEntries(files), 'tsconfig.json': JSON.stringify(tsconfig) })
  run(folder, tool('tsc'))
  examples.forEach((code, index) => {
    writeFiles(folder, { [`example-${index}.mjs`]: code })
    runExample(folder, `example-${index}.mjs`, code)
    runExample(folder, `example-${index}.cjs`, code)
  })
}

/** Runs examples that are Vitest files. */
export function checkTestExamples(folder: string, examples: readonly string[]): void {
  writeFiles(folder, Object.fromEntries(examples.map((code, index) => [`example-${index}.test.js`, code])))
  run(folder, tool('vitest'), 'run', '--testTimeout=120000')
}

/** An example that loads every entry point of a package, and so brings all its declarations into the check. */
export function loadingEverything(name: string, subpaths: readonly string[]): string {
  const imports = subpaths.map(
    (subpath, index) => `import * as m${index} from '${name}${subpath.slice(1)}'\n`,
  )
  const filled = subpaths.map((_, index) => `Object.keys(m${index}).length > 0`)
  return `${imports.join('')}console.log(${filled.join(' && ')}) // true\n`
}
