import { type Crypto, QuorateError } from '@quorate/engine-api/basics'
import type { Backend } from './backends/backend.js'
import { secretScalar } from './secret-key.js'
import { isDomainTag } from './suite.js'
import { type AggregateCheck, Verifier } from './verifier.js'

/** Holds one secret key, which it never shows. */
export interface Signer {
  readonly publicKey: Uint8Array
  /** Signs under the domain tag `scheme`. A proof of possession is a signature of `publicKey`. */
  sign(scheme: string, message: Uint8Array): Uint8Array
}

/** BLS12-381 signatures on one back end. Its methods need no `this`. */
export interface Bls {
  /** The back end in use. */
  readonly crypto: Crypto
  /**
   * One answer per check, the same however they are grouped. Never throws on bad bytes. Checks of one
   * message share a pairing, and an aggregate of signatures that were verified lately needs none.
   */
  verify(checks: readonly AggregateCheck[]): boolean[]
  /**
   * The sum of one or more signatures. It verifies nothing, and throws `bad-aggregate` on a bad point.
   * Signatures that cancel give the identity, which no check accepts.
   */
  aggregate(signatures: readonly Uint8Array[]): Uint8Array
  /** Whether these bytes are a compressed point of G2's prime-order subgroup other than the identity. */
  isKey(bytes: Uint8Array): boolean
  /** Whether these bytes are a compressed point of G1's prime-order subgroup other than the identity. */
  isSignature(bytes: Uint8Array): boolean
  /**
   * Signs with noble's constant-time algorithm, unless `publicSeed` says that the key is no secret, as in
   * a simulation. Throws `bad-secret-key`.
   */
  signer(secretKey: Uint8Array, options?: { readonly publicSeed?: boolean }): Signer
}

async function loadBackend(crypto: Crypto | undefined): Promise<Backend<unknown, unknown, unknown>> {
  if (crypto === 'modelled') return (await import('./backends/modelled.js')).modelled
  if (crypto !== 'portable') {
    try {
      return await (await import('#fast-bls')).loadFast()
    } catch (cause) {
      if (crypto === 'fast') {
        const message = 'the fast BLS back end needs Node.js with @chainsafe/blst and mcl-wasm installed'
        throw new QuorateError('backend-unavailable', message, { cause })
      }
    }
  }
  return (await import('./backends/portable.js')).portable
}

/**
 * Loads a back end: by default `fast` where that loads, else `portable`. Each result has bounded caches of
 * its own, so keep one for as long as you check the same keys.
 */
export async function loadBls(crypto?: Crypto): Promise<Bls> {
  const backend = await loadBackend(crypto)
  const verifier = new Verifier(backend)
  return {
    crypto: backend.crypto,
    verify: (checks) => verifier.verify(checks),
    aggregate: (signatures) => verifier.aggregate(signatures),
    isKey: (bytes) => verifier.keys.decode(bytes) !== undefined,
    isSignature: (bytes) => verifier.signatures.decode(bytes) !== undefined,
    signer(secretKey, { publicSeed = false } = {}) {
      const secret = secretScalar(secretKey)
      let publicKey: Uint8Array | undefined
      return {
        get publicKey() {
          publicKey ??= publicSeed ? backend.exposedPublicKey(secret) : backend.constantTime.publicKey(secret)
          return publicKey
        },
        sign(scheme, message) {
          if (!isDomainTag(scheme)) {
            throw new QuorateError('bad-domain-tag', 'a domain tag is 1 to 255 printable ASCII characters')
          }
          return publicSeed
            ? backend.exposedSign(secret, verifier.hash(scheme, message))
            : backend.constantTime.sign(secret, scheme, message)
        },
      }
    },
  }
}
