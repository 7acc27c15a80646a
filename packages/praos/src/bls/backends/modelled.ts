// A point is its own discrete logarithm, and the pairing is a product. All of the algebra holds and none of
// the security: a public key is its secret.
import { bytesToNumberBE, numberToBytesBE } from '@noble/curves/utils.js'
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { digestId, packList, present } from '@quorate/engine-api/basics'
import { groupOrder, keyBytes, signatureBytes } from '../suite.js'
import type { Backend, Group } from './backend.js'

function groupOf(length: number): Group<bigint> {
  const compressedFlag = 1n << BigInt(8 * length - 1)
  return {
    decode(bytes) {
      const point = bytesToNumberBE(bytes) ^ compressedFlag
      if (point === 0n || point >= groupOrder) throw new RangeError('not a modelled point')
      return point
    },
    encode: (point) => numberToBytesBE(point | compressedFlag, length),
    isIdentity: (point) => point === 0n,
    negate: (point) => (groupOrder - point) % groupOrder,
    sum: (points) => points.reduce((total, point) => total + point) % groupOrder,
    combine: (points, coefficients) =>
      points.reduce((total, point, index) => total + point * present(coefficients[index]), 0n) % groupOrder,
  }
}

const keys = groupOf(keyBytes)
const signatures = groupOf(signatureBytes)

function hash(tag: string, message: Uint8Array): bigint {
  return BigInt(digestId(packList([utf8ToBytes(tag), message]))) % groupOrder
}

function exposedSign(secret: bigint, point: bigint): Uint8Array {
  return signatures.encode((secret * point) % groupOrder)
}

/** Insecure, and for simulations only. Keys and signatures have their real lengths. */
export const modelled: Backend<bigint, bigint, bigint> = {
  crypto: 'modelled',
  keys,
  signatures,
  hash,
  combineHashes: signatures.combine,
  pairingsMatch: (signature, terms) =>
    terms.reduce((total, [point, key]) => total + point * key, 0n) % groupOrder === signature,
  constantTime: {
    publicKey: keys.encode,
    sign: (secret, tag, message) => exposedSign(secret, hash(tag, message)),
  },
  exposedPublicKey: keys.encode,
  exposedSign,
}
