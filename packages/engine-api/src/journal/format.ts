// A journal is a preamble and then frames, each written and synced whole:
//
//   preamble  "QRTJ", version (1 byte), seal (8 random bytes)
//   frame     length (4 bytes), body, checksum (8 bytes), seal
//
// The first frame holds the identity and the records at the last compaction; each later one holds a
// set of changes. The seal is a frame's last bytes, so damage with a seal after it is in a write that
// was completed, and damage with none is a torn write, whose signature never left the node.
import { createHash, randomBytes } from 'node:crypto'
import { type Id, packList, QuorateError, unpackList } from '../basics/index.js'
import type { Changes } from '../node/host.js'

const magic = Buffer.from('QRTJ')
const version = 1
const sealBytes = 8
const checksumBytes = 8
const preambleBytes = magic.length + 1 + sealBytes

/** Whose signatures a journal records. */
export interface JournalIdentity {
  /** The id of the network's genesis block. */
  readonly network: Id
  /** The id of the key, as `engine.identify` gives it. */
  readonly signer: Id
}

/** What a journal's bytes hold. */
export interface Contents {
  readonly identity: JournalIdentity
  readonly records: Map<string, Uint8Array>
  readonly seal: Uint8Array
  /** Where the last whole frame ends. */
  readonly length: number
}

function checksum(seal: Uint8Array, body: Uint8Array): Buffer {
  return createHash('sha256').update(seal).update(body).digest().subarray(0, checksumBytes)
}

function encodeFrame(seal: Uint8Array, items: readonly Uint8Array[]): Uint8Array {
  const body = packList(items)
  return Buffer.concat([packList([body]), checksum(seal, body), seal])
}

function decodeFrame(
  file: Buffer,
  offset: number,
  seal: Uint8Array,
): { items: Uint8Array[]; end: number } | undefined {
  if (offset + 4 > file.length) return undefined
  const bodyEnd = offset + 4 + file.readUInt32BE(offset)
  const end = bodyEnd + checksumBytes + sealBytes
  if (end > file.length) return undefined
  const body = file.subarray(offset + 4, bodyEnd)
  if (!checksum(seal, body).equals(file.subarray(bodyEnd, bodyEnd + checksumBytes))) return undefined
  const items = unpackList(body, Number.POSITIVE_INFINITY)
  return items && { items, end }
}

/** A change is a list of its key and value, or of the key alone to delete it. */
function changeItems(changes: Changes): Uint8Array[] {
  return Array.from(changes, ([key, value]) =>
    packList(value ? [Buffer.from(key), value] : [Buffer.from(key)]),
  )
}

function replay(records: Map<string, Uint8Array>, items: readonly Uint8Array[]): void {
  for (const item of items) {
    const [key, value] = unpackList(item, 2) ?? []
    if (value) records.set(text(key), new Uint8Array(value))
    else records.delete(text(key))
  }
}

function text(bytes: Uint8Array | undefined): string {
  return new TextDecoder().decode(bytes)
}

/** One atomic write. */
export function encodeChanges(seal: Uint8Array, changes: Changes): Uint8Array {
  return encodeFrame(seal, changeItems(changes))
}

/** A whole journal that starts with these records. */
export function encodeJournal(identity: JournalIdentity, records: Changes, seal: Uint8Array): Uint8Array {
  const items = [Buffer.from(identity.network), Buffer.from(identity.signer), ...changeItems(records)]
  return Buffer.concat([magic, Uint8Array.of(version), seal, encodeFrame(seal, items)])
}

/** The bytes of a journal with no records, for a caller that creates several files all or none. */
export function emptyJournal(identity: JournalIdentity): Uint8Array {
  return encodeJournal(identity, new Map(), randomBytes(sealBytes))
}

/** Reads a journal, leaving out a torn last write. `path` is for messages. */
export function decodeJournal(bytes: Uint8Array, path: string): Contents {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  if (!magic.equals(file.subarray(0, magic.length)) || file.length < preambleBytes) {
    throw new QuorateError('not-a-journal', `${path} is not a Quorate signing journal`)
  }
  if (file[magic.length] !== version) {
    throw new QuorateError(
      'journal-version',
      `${path} is a signing journal of version ${file[magic.length]}; this release reads version ${version}`,
    )
  }
  const seal = new Uint8Array(file.subarray(preambleBytes - sealBytes, preambleBytes))
  const first = decodeFrame(file, preambleBytes, seal)
  if (!first) throw corrupt(path, preambleBytes)
  const [network, signer, ...initial] = first.items
  const records = new Map<string, Uint8Array>()
  let length = preambleBytes
  for (let frame: typeof first | undefined = { ...first, items: initial }; frame; ) {
    replay(records, frame.items)
    length = frame.end
    frame = decodeFrame(file, length, seal)
  }
  if (file.indexOf(seal, length) !== -1) throw corrupt(path, length)
  return { identity: { network: text(network) as Id, signer: text(signer) as Id }, records, seal, length }
}

function corrupt(path: string, offset: number): QuorateError {
  return new QuorateError(
    'journal-corrupt',
    `the signing journal ${path} is damaged at byte ${offset}; signing without it could sign twice`,
  )
}
