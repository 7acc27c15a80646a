import type { Backend } from './backend.js'

/** Outside Node.js there is no fast back end. */
export function fastBackend(): Backend | undefined {
  return undefined
}
