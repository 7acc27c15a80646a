import { concatBytes } from '@noble/hashes/utils.js'
import { accept, invalid, type Verdict } from '@quorate/engine-api/basics'

const version = 1
const kinds = ['block', 'change', 'note', 'blob'] as const

/** Every message is a version byte, a kind byte and a body. */
export interface Frame {
  readonly kind: (typeof kinds)[number]
  readonly body: Uint8Array
}

export function frame(kind: Frame['kind'], body: Uint8Array): Uint8Array {
  return concatBytes(Uint8Array.of(version, kinds.indexOf(kind)), body)
}

/** The wire bytes of an overlay's note. `Rules.decodeNote` is given `body` back. */
export function frameNote(body: Uint8Array): Uint8Array {
  return frame('note', body)
}

export function unframe(bytes: Uint8Array): Verdict<Frame> {
  if (bytes[0] !== version) {
    return invalid('unsupported-version', `expected a message of version ${version}, got ${bytes[0]}`)
  }
  const kind = kinds[bytes[1] ?? -1]
  if (!kind) return invalid('unknown-message', `no message is of kind ${bytes[1]}`)
  return accept({ kind, body: bytes.subarray(2) })
}
