import { type Crypto, QuorateError } from '@quorate/engine-api/basics'

/** Keccak-256 of the parts, joined. */
export type Keccak = (...parts: readonly Uint8Array[]) => Uint8Array

/** Arithmetic only. Which seals are accepted is decided above it, in `header/seal.ts`. */
export interface Backend {
  readonly name: 'fast' | 'portable'
  readonly keccak: Keccak
  /**
   * The 65-byte public key behind a 64-byte `r, s`, whether `s` is high or low. Throws if there is none.
   * The next call may overwrite the result.
   */
  recover(digest: Uint8Array, signature: Uint8Array, recovery: number): Uint8Array
  /** `r, s, v` with a low `s` and the nonce of RFC 6979, in constant time. */
  sign(digest: Uint8Array, secretKey: Uint8Array): Uint8Array
  /** In 65 bytes. */
  publicKey(secretKey: Uint8Array): Uint8Array
}

/** The back end asked for. With no choice it is the fast one wherever that loads. */
export async function loadBackend(crypto?: Crypto): Promise<Backend> {
  if (crypto !== 'portable') {
    try {
      return await (await import('#fast')).loadFast()
    } catch (cause) {
      if (crypto === 'fast') {
        throw new QuorateError(
          'back-end-unavailable',
          'the fast back end needs Node.js and the optional packages secp256k1 and hash-wasm',
          { cause },
        )
      }
    }
  }
  return (await import('./portable.js')).createPortable()
}
