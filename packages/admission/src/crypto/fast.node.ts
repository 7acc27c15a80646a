import { createRequire } from 'node:module'
import type { Backend } from './backend.js'

/** The part of sodium-native that we call. It ships no types. */
interface Sodium {
  readonly crypto_pwhash_ALG_ARGON2ID13: number
  crypto_sign_seed_keypair(publicKey: Uint8Array, secretKey: Uint8Array, seed: Uint8Array): void
  crypto_sign_detached(signature: Uint8Array, message: Uint8Array, secretKey: Uint8Array): void
  crypto_sign_verify_detached(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean
  crypto_pwhash_async(
    key: Uint8Array,
    password: Uint8Array,
    salt: Uint8Array,
    passes: number,
    memoryBytes: number,
    algorithm: number,
  ): Promise<void>
}

function loadSodium(): Sodium | undefined {
  try {
    return createRequire(import.meta.url)('sodium-native')
  } catch {
    return undefined
  }
}

/** libsodium, if the optional dependency is installed and loads on this platform. */
export function fastBackend(): Backend | undefined {
  const sodium = loadSodium()
  if (!sodium) return undefined
  return {
    crypto: 'fast',
    equationHolds: (publicKey, message, signature) =>
      sodium.crypto_sign_verify_detached(signature, message, publicKey),
    signingKey(seed) {
      const publicKey = new Uint8Array(32)
      const secretKey = new Uint8Array(64)
      sodium.crypto_sign_seed_keypair(publicKey, secretKey, seed)
      return {
        publicKey,
        sign(message) {
          const signature = new Uint8Array(64)
          sodium.crypto_sign_detached(signature, message, secretKey)
          return signature
        },
      }
    },
    async stretch(password, salt, { memoryKib, passes }) {
      const key = new Uint8Array(32)
      const algorithm = sodium.crypto_pwhash_ALG_ARGON2ID13
      await sodium.crypto_pwhash_async(key, password, salt, passes, memoryKib * 1024, algorithm)
      return key
    },
  }
}
