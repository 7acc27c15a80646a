import type { Backend } from './backend.js'

export function loadFast(): Promise<Backend> {
  return Promise.reject(new Error('libsecp256k1 loads only on Node.js'))
}
