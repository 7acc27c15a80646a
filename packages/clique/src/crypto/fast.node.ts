import { createRequire } from 'node:module'
import type { Backend } from './backend.js'

interface Secp256k1 {
  ecdsaRecover(
    signature: Uint8Array,
    recovery: number,
    digest: Uint8Array,
    compressed: false,
    output: Uint8Array,
  ): Uint8Array
  ecdsaSign(digest: Uint8Array, secretKey: Uint8Array): { signature: Uint8Array; recid: number }
  publicKeyCreate(secretKey: Uint8Array, compressed: false): Uint8Array
}

interface Hasher {
  init(): void
  update(bytes: Uint8Array): void
  digest(output: 'binary'): Uint8Array
}

export async function loadFast(): Promise<Backend> {
  const require = createRequire(import.meta.url)
  // The package's root would fall back to a slow JavaScript curve without saying so.
  const curve: Secp256k1 = require('secp256k1/bindings.js')
  const hasher: Hasher = await require('hash-wasm/dist/keccak.umd.min.js').createKeccak(256)
  // Handing a new array to native code costs an allocation outside the heap, so these two are reused.
  const digestSlot = new Uint8Array(32)
  const keySlot = new Uint8Array(65)
  return {
    name: 'fast',
    keccak(...parts) {
      hasher.init()
      for (const part of parts) hasher.update(part)
      return hasher.digest('binary')
    },
    recover(digest, signature, recovery) {
      digestSlot.set(digest)
      return curve.ecdsaRecover(signature, recovery, digestSlot, false, keySlot)
    },
    sign(digest, secretKey) {
      const { signature, recid } = curve.ecdsaSign(digest, secretKey)
      return Uint8Array.of(...signature, recid)
    },
    publicKey: (secretKey) => curve.publicKeyCreate(secretKey, false),
  }
}
