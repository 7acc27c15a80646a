import type { Backend } from './backend.js'

/** Stands in for `fast.node.ts` outside Node.js. */
export function loadFast(): Promise<Backend<unknown, unknown, unknown>> {
  return Promise.reject(new Error('it needs Node.js'))
}
