// A back end only does arithmetic. What is accepted is decided above it, once, because back ends that
// disagree fork a chain.
import type { Crypto } from '@quorate/engine-api/basics'

/** One of the two groups. No list given to it is empty, and any result may be the identity. */
export interface Group<P> {
  /** Given a compressed encoding of the right length, throws unless it is a point of the subgroup. */
  decode(bytes: Uint8Array): P
  encode(point: P): Uint8Array
  isIdentity(point: P): boolean
  negate(point: P): P
  sum(points: P[]): P
  /** The sum of each point times its coefficient, which is from 1 to 2^64 - 1. */
  combine(points: P[], coefficients: readonly bigint[]): P
}

/** The arithmetic that involves a secret. */
interface Signing {
  publicKey(secret: bigint): Uint8Array
  sign(secret: bigint, tag: string, message: Uint8Array): Uint8Array
}

/** `K` is a point of G2 and `S` one of G1. `H` is one of G1 too, in the form that pairing wants. */
export interface Backend<K, S, H> {
  readonly crypto: Crypto
  readonly keys: Group<K>
  readonly signatures: Group<S>
  hash(tag: string, message: Uint8Array): H
  combineHashes(hashes: H[], coefficients: readonly bigint[]): H
  /** Whether e(signature, generator) is the product of e(hash, key). A point is the identity only by a chance of 2^-64. */
  pairingsMatch(signature: S, terms: readonly (readonly [H, K])[]): boolean
  /** For operators' keys. */
  readonly constantTime: Signing
  /** The key of a secret that everybody knows, by the fastest path. */
  exposedPublicKey(secret: bigint): Uint8Array
  /** The signature of a secret that everybody knows, by the fastest path. */
  exposedSign(secret: bigint, hash: H): Uint8Array
}
