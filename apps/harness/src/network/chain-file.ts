// An exported chain: "QRTC", a version byte, and then items, each after its length in four big-endian
// bytes. The first is the genesis id as text, the rest are engine messages, and an empty one ends the file.
import { closeSync, openSync, readSync } from 'node:fs'
import { type Id, packList, QuorateError, viewOf } from '@quorate/engine-api/basics'
import { fileError } from '../cli/files.js'

const magic = Buffer.from('QRTC')
const version = 1
const maxItemBytes = 8 << 20
const chunkBytes = 1 << 18

/** A chain file's bytes, in chunks of a few hundred kilobytes. */
export function* encodeChainFile(genesis: Id, messages: Iterable<Uint8Array>): Generator<Uint8Array> {
  yield Buffer.concat([magic, Uint8Array.of(version), packList([Buffer.from(genesis)])])
  let items: Uint8Array[] = []
  let size = 0
  for (const message of messages) {
    items.push(message)
    size += message.length
    if (size < chunkBytes) continue
    yield packList(items)
    items = []
    size = 0
  }
  yield packList([...items, new Uint8Array()])
}

/** Takes the next bytes of a file or pipe. It gives fewer only at the end. */
function chunkedReader(descriptor: number): (length: number) => Uint8Array {
  let buffered = new Uint8Array()
  return (length) => {
    if (buffered.length < length) {
      const chunk = new Uint8Array(Math.max(length, chunkBytes))
      chunk.set(buffered)
      let filled = buffered.length
      for (let read = 1; read > 0 && filled < length; filled += read) {
        read = readSync(descriptor, chunk, filled, chunk.length - filled, null)
      }
      buffered = chunk.subarray(0, filled)
    }
    // A copy, so that a message that is kept does not hold a whole chunk in memory.
    const taken = buffered.slice(0, length)
    buffered = buffered.subarray(length)
    return taken
  }
}

function* readMessages(
  take: (length: number) => Uint8Array,
  path: string,
  genesis: Id,
): Generator<Uint8Array> {
  const damaged = (how: string): QuorateError => new QuorateError('bad-chain-file', `${path} ${how}`)
  const exactly = (length: number): Uint8Array => {
    if (length > maxItemBytes) throw damaged(`holds an item of ${length} bytes; the limit is ${maxItemBytes}`)
    const bytes = take(length)
    if (bytes.length < length) throw damaged('is cut short')
    return bytes
  }
  const next = (): Uint8Array => exactly(viewOf(exactly(4)).getUint32(0))
  if (!magic.equals(take(magic.length))) throw damaged('is not a chain that quorate export wrote')
  const [found] = exactly(1)
  if (found !== version) throw damaged(`is of version ${found}; this release reads version ${version}`)
  const theirs = new TextDecoder().decode(next().subarray(0, 130))
  if (theirs !== genesis) {
    throw new QuorateError('other-genesis', `${path} is a chain of the genesis ${theirs}, not ${genesis}`)
  }
  for (let message = next(); message.length > 0; message = next()) yield message
  if (take(1).length > 0) throw damaged('goes on after its end')
}

/** Streams the engine messages of a chain file, unverified. Throws if it is damaged or of another genesis. */
export function* readChainFile(path: string, genesis: Id, name: string = path): Generator<Uint8Array> {
  let descriptor: number | undefined
  try {
    descriptor = openSync(path, 'r')
    yield* readMessages(chunkedReader(descriptor), name, genesis)
  } catch (error) {
    throw fileError('read', path, error)
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}
