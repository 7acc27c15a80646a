import { secp256k1 } from '@noble/curves/secp256k1.js'
import { keccak_256 } from '@noble/hashes/sha3.js'
import { concatBytes } from '@noble/hashes/utils.js'
import type { Backend } from './backend.js'
import { FamiliarKeys } from './familiar-keys.js'

export function createPortable(): Backend {
  const keys = new FamiliarKeys()
  return {
    name: 'portable',
    keccak(...parts) {
      const hasher = keccak_256.create()
      for (const part of parts) hasher.update(part)
      return hasher.digest()
    },
    recover: (digest, signature, recovery) => keys.recover(digest, signature, recovery),
    sign(digest, secretKey) {
      const signature = secp256k1.sign(digest, secretKey, { prehash: false, format: 'recovered' })
      return concatBytes(signature.subarray(1), signature.subarray(0, 1))
    },
    publicKey: (secretKey) => secp256k1.getPublicKey(secretKey, false),
  }
}
