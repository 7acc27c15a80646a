import { randomBytes } from 'node:crypto'
import { statSync } from 'node:fs'
import { QuorateError } from '@quorate/engine-api/basics'
import { type OutputFile, readText } from '../cli/files.js'

/** A fresh peer key or RPC token: 32 random bytes in hex. */
export function secretFile(path: string): OutputFile & { readonly content: string } {
  return { path, content: `${randomBytes(32).toString('hex')}\n`, secret: true }
}

/** Refuses a file that other users of the machine can read or change. */
function requirePrivate(path: string): void {
  if (process.platform === 'win32' || (statSync(path).mode & 0o077) === 0) return
  throw new QuorateError('secret-not-private', `${path} is open to other users; run: chmod 600 ${path}`)
}

/** Reads a peer key or RPC token, as lower-case hex. */
export function readSecret(path: string): string {
  const secret = readText(path, 1024).trim().toLowerCase()
  requirePrivate(path)
  if (/^[\da-f]{64}$/.test(secret)) return secret
  throw new QuorateError('bad-secret', `${path}: expected 64 hex digits`)
}
