import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'

/** The path of an outside file, which lives under `QUORATE_VECTORS` and never in this repository. */
export function vectorPath(name: string): string {
  const root = process.env.QUORATE_VECTORS
  if (!root) throw new Error('Set QUORATE_VECTORS to the folder of outside vectors; see docs/conformance.md')
  return resolve(root, name)
}

export function readVector(name: string): ReturnType<typeof JSON.parse> {
  return JSON.parse(readFileSync(vectorPath(name), 'utf8'))
}
