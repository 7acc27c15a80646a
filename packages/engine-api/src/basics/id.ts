import { hexToBytes } from '@noble/hashes/utils.js'
import { bytesToHex } from '#hex'
import { sha256Hex } from '#sha256'

/** Bytes as lower-case hex: the name of a block, blob, transaction or signer. At most 64 bytes. */
export type Id = `0x${string}`

/** Spells bytes as an id. */
export function toId(bytes: Uint8Array): Id {
  return `0x${bytesToHex(bytes)}`
}

/** The bytes that an id spells. */
export function fromId(id: Id): Uint8Array {
  return hexToBytes(id.slice(2))
}

/** The SHA-256 digest of some bytes, as an id. */
export function digestId(bytes: Uint8Array): Id {
  return `0x${sha256Hex(bytes)}`
}
