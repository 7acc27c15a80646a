import { existsSync } from 'node:fs'
import type { Changes } from '@quorate/engine-api'
import { QuorateError } from '@quorate/engine-api/basics'
import { ClassicLevel } from 'classic-level'
import { describeMismatch, type NetworkIdentity } from '../network/identity.js'

const version = 1
/** The one record that is the host's and not the node's. */
const labelKey = '!store'

/** The records as they stood at one moment. */
interface StoreView {
  read(key: string): Uint8Array | undefined
  close(): Promise<void>
}

/** A node's chain records, in LevelDB. */
export interface Store extends StoreView {
  /** Atomic, and synced before it resolves. */
  write(changes: Changes): Promise<void>
  view(): StoreView
}

type Level = ClassicLevel<string, Uint8Array>

async function openLevel(path: string, create: boolean): Promise<Level> {
  if (!create && !existsSync(path)) {
    throw new QuorateError('store-missing', `there is no chain at ${path}; that node has not run here`)
  }
  // Blocks are mostly hashes and signatures, which do not compress.
  const level: Level = new ClassicLevel(path, {
    valueEncoding: 'view',
    createIfMissing: create,
    compression: false,
  })
  try {
    await level.open()
    return level
  } catch (error) {
    const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException
    if (cause.code === 'LEVEL_LOCKED') {
      throw new QuorateError('store-locked', `${path} is in use by another process`, { cause })
    }
    throw new QuorateError('store-failed', `cannot open ${path}: ${cause.message}`, { cause })
  }
}

function parseLabel(record: Uint8Array, path: string): { readonly version: unknown } {
  try {
    const { version, ...identity } = JSON.parse(Buffer.from(record).toString())
    return { version, ...identity }
  } catch (cause) {
    const advice = 'Delete it, but never the signing journal, and the node will sync again'
    throw new QuorateError('store-corrupt', `${path} has a damaged ${labelKey} record. ${advice}`, { cause })
  }
}

async function checkLabel(level: Level, path: string, identity: NetworkIdentity): Promise<void> {
  const stored = level.getSync(labelKey)
  if (!stored) {
    if ((await level.keys({ limit: 1 }).all()).length > 0) {
      throw new QuorateError('store-version', `${path} is a database, but not a Quorate chain`)
    }
    return level.put(labelKey, Buffer.from(JSON.stringify({ version, ...identity })), { sync: true })
  }
  const label = parseLabel(stored, path)
  if (label.version !== version) {
    throw new QuorateError(
      'store-version',
      `${path} is of version ${label.version}; this release reads version ${version}`,
    )
  }
  const mismatch = describeMismatch(identity, label)
  if (mismatch)
    throw new QuorateError('store-other-network', `${path} holds a chain of a network with ${mismatch}`)
}

/** Engines expect a plain `Uint8Array`, whose `slice` copies, and LevelDB gives a `Buffer`. */
function plain(value: Uint8Array | undefined): Uint8Array | undefined {
  return value && new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
}

/** Opens and locks a node's store, and refuses one of another version or network. */
export async function openStore(
  path: string,
  identity: NetworkIdentity,
  { create = false } = {},
): Promise<Store> {
  const level = await openLevel(path, create)
  try {
    await checkLabel(level, path, identity)
  } catch (error) {
    await level.close()
    throw error
  }
  return {
    read: (key) => plain(level.getSync(key)),
    async write(changes) {
      const batch = level.batch()
      for (const [key, value] of changes) {
        if (value) batch.put(key, value)
        else batch.del(key)
      }
      await batch.write({ sync: true })
    },
    view() {
      const snapshot = level.snapshot()
      return { read: (key) => plain(level.getSync(key, { snapshot })), close: () => snapshot.close() }
    },
    close: () => level.close(),
  }
}
