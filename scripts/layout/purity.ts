import { isBuiltin } from 'node:module'
import { posix } from 'node:path'
import ts from 'typescript'
import { placeOf, type Source } from './sources.js'

type Hazard =
  | 'needs Node.js'
  | 'does I/O'
  | 'reads a clock'
  | 'is ambient randomness'
  | 'depends on the locale'
  | 'reaches any global'

const byName = (groups: Partial<Record<Hazard, string>>): ReadonlyMap<string, string> =>
  new Map(Object.entries(groups).flatMap(([hazard, names]) => names.split(' ').map((name) => [name, hazard])))

const globals = byName({
  'needs Node.js': 'Buffer NodeJS process global require __dirname __filename',
  'does I/O': 'console fetch WebSocket navigator localStorage',
  'reads a clock': 'Date Temporal performance setTimeout setInterval setImmediate',
  'is ambient randomness': 'crypto',
  'depends on the locale': 'Intl',
  'reaches any global': 'globalThis self window',
})

/** Judged by name alone, whichever object or library they come from. `Math.random` is judged whole. */
const members = byName({
  'is ambient randomness':
    'Math.random randomBytes getRandomBytes getRandomBytesSync randomSecretKey randomPrivateKey',
  'depends on the locale': 'localeCompare toLocaleString toLocaleLowerCase toLocaleUpperCase',
})

/** Each use of the system's secure generator. Neither changes what is valid. */
const secureRandomness = new Set([
  'packages/praos/src/bls/batch.ts', // a signer who could foresee batch coefficients could forge a batch
  'packages/admission/src/keys/vault.ts', // the salt and nonce of an encrypted key
])

/** Such files are reached only through a `node` condition or a subpath of their own. */
const isNodeOnly = (path: string): boolean =>
  /\.node\.[jt]s$/.test(path) || path.startsWith('packages/engine-api/src/journal/')

/** The hazard in a name, if it is a global, a member or an import that has one. */
function judge(
  source: Source,
  name: ts.Identifier,
  parent: ts.Node,
): { text: string; hazard: string | undefined } {
  const { text } = name
  if (ts.isPropertyAccessExpression(parent) && parent.name === name) {
    const member = parent.expression.getText(source.tree) === 'Math' ? `Math.${text}` : text
    return { text: member, hazard: members.get(member) }
  }
  if (ts.isImportSpecifier(parent)) return { text, hazard: members.get(text) }
  const isLabel =
    ('name' in parent && parent.name === name && !ts.isShorthandPropertyAssignment(parent)) ||
    ('propertyName' in parent && parent.propertyName === name)
  return {
    text,
    hazard: globals.has(text) && !isLabel && !source.declares(name) ? globals.get(text) : undefined,
  }
}

/** What in a package's file could make two nodes disagree, or keep it from running in a browser. */
export function purityFaults(source: Source): string[] {
  if (isNodeOnly(source.path)) return []
  const faults = source.imports
    .filter(
      ({ fileName }) =>
        isBuiltin(fileName) ||
        fileName === '@quorate/engine-api/journal' ||
        isNodeOnly(posix.join(posix.dirname(source.path), fileName)),
    )
    .map(({ fileName, pos }) => `${placeOf(source, pos)}: ${fileName} needs Node.js`)

  function visit(node: ts.Node, parent: ts.Node): void {
    if (ts.isIdentifier(node)) {
      const { text, hazard } = judge(source, node, parent)
      const excused = text === 'randomBytes' && secureRandomness.has(source.path)
      if (hazard && !excused) faults.push(`${placeOf(source, node.getStart(source.tree))}: ${text} ${hazard}`)
    }
    node.forEachChild((child) => visit(child, node))
  }
  visit(source.tree, source.tree)
  return faults
}
