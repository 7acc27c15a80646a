import { encode, Tagged } from 'cborg'

/** Writes arrays, byte strings, integers, text, booleans, null and tags in their definite, shortest form. */
export function encodeCbor(value: unknown): Uint8Array {
  // On Node.js the library may answer with a Buffer that shares its memory with others.
  return new Uint8Array(encode(value))
}

/** A value under a CBOR tag, for `encodeCbor`. */
export function tagged(tag: number, value: unknown): unknown {
  return new Tagged(tag, value)
}
