import { bytesToNumberBE, numberToBytesBE } from '@noble/curves/utils.js'
import { hkdf } from '@noble/hashes/hkdf.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { QuorateError } from '@quorate/engine-api/basics'
import { groupOrder } from './suite.js'

const secretKeyBytes = 32

/**
 * The secret key of a seed of at least 32 bytes, as 32 big-endian bytes: KeyGen of
 * draft-irtf-cfrg-bls-signature-04, 2.3, with empty key info, which is what Cardano's tools compute.
 */
export function deriveSecretKey(seed: Uint8Array): Uint8Array {
  if (seed.length < 32) {
    throw new QuorateError('short-seed', `a key needs a seed of at least 32 bytes, not ${seed.length}`)
  }
  const material = concatBytes(seed, Uint8Array.of(0))
  let salt = utf8ToBytes('BLS-SIG-KEYGEN-SALT-')
  let secret = 0n
  while (secret === 0n) {
    salt = sha256(salt)
    secret = bytesToNumberBE(hkdf(sha256, material, salt, Uint8Array.of(0, 48), 48)) % groupOrder
  }
  return numberToBytesBE(secret, secretKeyBytes)
}

/** The number that a secret key spells. Throws, without quoting the key, unless it is from 1 to r - 1. */
export function secretScalar(secretKey: Uint8Array): bigint {
  const secret = secretKey.length === secretKeyBytes ? bytesToNumberBE(secretKey) : 0n
  if (secret > 0n && secret < groupOrder) return secret
  throw new QuorateError('bad-secret-key', 'a BLS secret key is 32 bytes, not zero and below the group order')
}
