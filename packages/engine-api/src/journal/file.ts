import {
  closeSync,
  constants,
  fstatSync,
  fsyncSync,
  linkSync,
  lstatSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { createRequire } from 'node:module'
import { dirname } from 'node:path'
import { QuorateError } from '../basics/index.js'

interface Locks {
  tryLock(descriptor: number): boolean
}

function loadLocks(): Locks {
  try {
    return createRequire(import.meta.url)('fs-native-extensions')
  } catch (cause) {
    throw new QuorateError(
      'journal-lock-unavailable',
      'a signing journal needs the optional package fs-native-extensions for its lock; install it',
      { cause },
    )
  }
}

function lock(descriptor: number, path: string): void {
  if (loadLocks().tryLock(descriptor)) return
  throw new QuorateError('journal-locked', `the signing journal ${path} is in use by another process`)
}

function syncDirectory(path: string): void {
  // Windows cannot sync a directory, and records renames in its own log.
  if (process.platform === 'win32') return
  const directory = openSync(dirname(path), 'r')
  try {
    fsyncSync(directory)
  } finally {
    closeSync(directory)
  }
}

/** Opens an existing regular file for appending, under an OS lock that ends with the descriptor. */
export function openLocked(path: string): number {
  const named = lstatSync(path, { throwIfNoEntry: false })
  if (!named) {
    throw new QuorateError('journal-missing', `the signing journal ${path} does not exist`)
  }
  if (!named.isFile()) {
    throw new QuorateError(
      'not-a-journal',
      `the signing journal ${path} must be a regular file, not a link or folder`,
    )
  }
  const descriptor = openSync(path, constants.O_RDWR | constants.O_APPEND | constants.O_NOFOLLOW)
  try {
    lock(descriptor, path)
    if (fstatSync(descriptor).ino === lstatSync(path).ino) return descriptor
  } catch (error) {
    closeSync(descriptor)
    throw error
  }
  // The holder compacted between our open and our lock, so we locked the file that it left behind.
  closeSync(descriptor)
  return openLocked(path)
}

/** Creates a file for its owner alone, whole or not at all, and never in place of another. */
export function createExclusive(path: string, bytes: Uint8Array): void {
  const draft = `${path}.${process.pid}.tmp`
  try {
    writeFileSync(draft, bytes, { flag: 'wx', mode: 0o600, flush: true })
    linkSync(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
  syncDirectory(path)
}

/** Replaces a file whose lock we hold. The new one is locked before it takes the name. */
export function replaceLocked(path: string, bytes: Uint8Array): number {
  const draft = `${path}.compacting`
  rmSync(draft, { force: true })
  const descriptor = openSync(draft, 'ax+', 0o600)
  try {
    lock(descriptor, draft)
    writeFileSync(descriptor, bytes, { flush: true })
    renameSync(draft, path)
    syncDirectory(path)
    return descriptor
  } catch (error) {
    closeSync(descriptor)
    rmSync(draft, { force: true })
    throw error
  }
}
