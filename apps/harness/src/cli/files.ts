import { randomUUID } from 'node:crypto'
import { closeSync, linkSync, openSync, readSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { getSystemErrorMap } from 'node:util'
import { QuorateError } from '@quorate/engine-api/basics'

/** Restates a failed system call as "cannot read x: no such file or directory". */
export function fileError(action: string, path: string, error: unknown): QuorateError {
  if (error instanceof QuorateError) return error
  const { errno = 0, message } = error as NodeJS.ErrnoException
  return new QuorateError(
    'file-error',
    `cannot ${action} ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`,
    { cause: error },
  )
}

/** Reads a whole file or pipe, and refuses one of more than `maxBytes`. */
export function readBytes(path: string, maxBytes: number): Uint8Array {
  let file: number | undefined
  try {
    file = openSync(path, 'r')
    const chunks: Uint8Array[] = []
    for (let total = 0; total <= maxBytes; ) {
      const chunk = Buffer.allocUnsafe(Math.min(1 << 20, maxBytes + 1 - total))
      const length = readSync(file, chunk)
      if (length === 0) return new Uint8Array(Buffer.concat(chunks))
      chunks.push(chunk.subarray(0, length))
      total += length
    }
    throw new QuorateError('file-too-large', `${path} is larger than the limit of ${maxBytes} bytes`)
  } catch (error) {
    throw fileError('read', path, error)
  } finally {
    if (file !== undefined) closeSync(file)
  }
}

/** Reads a UTF-8 file, without its byte-order mark. */
export function readText(path: string, maxBytes: number): string {
  const bytes = readBytes(path, maxBytes)
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch {
    throw new QuorateError('not-utf8', `${path} is not UTF-8 text; save it as UTF-8`)
  }
}

/** A file to write. A secret one is readable by its owner alone. */
export interface OutputFile {
  readonly path: string
  readonly content: string | Uint8Array
  readonly secret?: boolean
}

function writeWhole(
  { path, content, secret }: OutputFile,
  publish: (draft: string, path: string) => void,
): void {
  const draft = `${path}.${randomUUID()}.tmp`
  try {
    writeFileSync(draft, content, { flag: 'wx', mode: secret ? 0o600 : 0o666, flush: true })
    publish(draft, path)
  } catch (error) {
    throw fileError('write', path, error)
  } finally {
    rmSync(draft, { force: true })
  }
}

/** Creates all of the files or none, and never replaces one. */
export function createFiles(files: readonly OutputFile[]): void {
  const created: string[] = []
  try {
    for (const file of files) {
      writeWhole(file, linkSync)
      created.push(file.path)
    }
  } catch (error) {
    for (const path of created) rmSync(path)
    throw error
  }
}

/** Writes a file that can be made again, such as a report. An earlier one stays until the new one is whole. */
export function replaceFile(file: OutputFile): void {
  writeWhole(file, renameSync)
}
