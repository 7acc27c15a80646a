import type { KeyFile } from '@quorate/engine-api'
import { QuorateError, toId } from '@quorate/engine-api/basics'
import { secretKeyBytes } from '../header/seal.js'
import type { CliqueTypes } from './types.js'

function parseKeystore(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text)
  } catch {
    // The parser's message would quote the file.
    throw new QuorateError('bad-keystore', 'the keystore is not valid JSON')
  }
}

/** Writes the 64 hex digits that `geth account import` takes. Reads those, or a geth keystore. */
export const keyFile: KeyFile<CliqueTypes> = {
  extension: 'key',
  write: ({ secretKey }) => new TextEncoder().encode(`${toId(secretKeyBytes(secretKey)).slice(2)}\n`),
  async read(file, password) {
    const text = new TextDecoder().decode(file).trim()
    const key = text.startsWith('{')
      ? await (await import('./keystore.js')).decryptKeystore(parseKeystore(text), password)
      : text
    return { secretKey: toId(secretKeyBytes(key)) }
  },
}
