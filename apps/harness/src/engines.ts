import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { EngineFactory } from '@quorate/engine-api'
import { QuorateError } from '@quorate/engine-api/basics'

const builtIn: Readonly<Record<string, () => Promise<EngineFactory>>> = {
  clique: async () => (await import('@quorate/clique')).clique,
  leios: async () => (await import('@quorate/leios-committee')).leios,
  'fa-sortition': async () => (await import('@quorate/fa-sortition')).faSortition,
  admission: async () => (await import('@quorate/admission')).admission,
}

/** The engines that ship with the harness. */
export const engineNames: readonly string[] = Object.keys(builtIn)

/** Imports a path or package, as seen from `directory`, and returns its one export that has these methods. */
export async function importPlugin<P>(
  specifier: string,
  directory: string,
  kind: string,
  methods: readonly string[],
): Promise<P> {
  let exported: Record<string, Record<string, unknown> | undefined>
  try {
    exported = await import(pathToFileURL(createRequire(resolve(directory, '_')).resolve(specifier)).href)
  } catch (error) {
    throw new QuorateError(
      'module-not-loaded',
      `cannot load ${kind} ${specifier}: ${String((error as Error).message).split('\n')[0]}`,
      { cause: error },
    )
  }
  const found = new Set(
    Object.values(exported).filter((value) => methods.every((name) => typeof value?.[name] === 'function')),
  )
  if (found.size !== 1) {
    throw new QuorateError(
      'bad-module',
      `${specifier} must export one ${kind}, an object with ${methods.join(' and ')}; it exports ${found.size}`,
    )
  }
  return [...found][0] as P
}

/** One of our engines by name, or the `EngineFactory` that a module exports. */
export async function loadEngine(name: string, directory = '.'): Promise<EngineFactory> {
  const load = Object.hasOwn(builtIn, name.toLowerCase()) ? builtIn[name.toLowerCase()] : undefined
  if (load) return load()
  return importPlugin<EngineFactory>(name, directory, 'engine', ['create', 'devnet']).catch(
    (error: Error) => {
      if (name.includes('/')) throw error
      throw new QuorateError(
        'unknown-engine',
        `${error.message}. Built-in engines: ${engineNames.join(', ')}`,
      )
    },
  )
}
