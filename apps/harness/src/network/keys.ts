import type { EngineFactory } from '@quorate/engine-api'
import { QuorateError } from '@quorate/engine-api/basics'
import { formatJson } from '../cli/document.js'
import { type OutputFile, readBytes, readText } from '../cli/files.js'

const maxKeyFileBytes = 1 << 20

/** A validator's keys as a file, in the engine's own format or else as JSON. */
export function keyFile(factory: EngineFactory, path: string, keys: unknown): OutputFile {
  return { path, content: factory.keyFile?.write(keys) ?? formatJson(keys), secret: true }
}

/** Reads a validator's keys. An encrypted file asks for its password. */
export async function readKeys(factory: EngineFactory, path: string): Promise<unknown> {
  if (factory.keyFile) {
    const file = readBytes(path, maxKeyFileBytes)
    const { readPassword } = await import('../cli/password.js')
    try {
      return await factory.keyFile.read(file, () => readPassword(`Password for ${path}`))
    } catch (cause) {
      if (!(cause instanceof QuorateError)) throw cause
      throw new QuorateError(cause.code, `${path}: ${cause.message}`, { cause })
    }
  }
  const text = readText(path, maxKeyFileBytes)
  try {
    return JSON.parse(text)
  } catch {
    // The parser's message would quote the secret.
    throw new QuorateError('bad-key-file', `${path} is not a key file: expected JSON`)
  }
}
