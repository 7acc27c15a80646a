import { bls12_381 } from '@noble/curves/bls12-381.js'
import { bytesToNumberBE, numberToBytesBE } from '@noble/curves/utils.js'
import { deriveSecretKey, signatureTag } from '../../src/bls/index.js'

export const order = bls12_381.fields.Fr.ORDER

export const secretOf = (index) => deriveSecretKey(numberToBytesBE(index, 32))

export const signerOf = (bls, index) => bls.signer(secretOf(index), { publicSeed: true })

/** The signer whose secret is `change` of another's. */
export function relatedSigner(bls, index, change) {
  const secret = (change(bytesToNumberBE(secretOf(index))) + order) % order
  return bls.signer(numberToBytesBE(secret, 32), { publicSeed: true })
}

export function signed(signer, message, scheme = signatureTag) {
  return { scheme, keys: [signer.publicKey], message, signature: signer.sign(scheme, message) }
}

export function aggregated(bls, checks) {
  const signature = bls.aggregate(checks.map((check) => check.signature))
  return { ...checks[0], keys: checks.flatMap((check) => check.keys), signature }
}
