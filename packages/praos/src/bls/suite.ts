// BLS12-381 with minimal signature size and proofs of possession (draft-irtf-cfrg-bls-signature, 4.2.3):
// keys lie in G2 and signatures in G1.
import type { Check } from '@quorate/engine-api/basics'

/** The length of a public key, a compressed point of G2. */
export const keyBytes = 96

/** The length of a signature or proof, a compressed point of G1. */
export const signatureBytes = 48

/** The prime r, the order of both groups. */
export const groupOrder = 0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001n

/** The suite's domain tag for signatures. A check's `scheme` is its domain tag. */
export const signatureTag = 'BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_POP_'

/** The suite's domain tag for proofs of possession. */
export const possessionTag = 'BLS_POP_BLS12381G1_XMD:SHA-256_SSWU_RO_POP_'

/** The check that `proof` is a key's signature of itself. Only keys that pass it are safe to aggregate. */
export function possessionCheck(key: Uint8Array, proof: Uint8Array, scheme: string = possessionTag): Check {
  return { scheme, keys: [key], message: key, signature: proof }
}

/** Whether a scheme can be a domain tag: 1 to 255 printable ASCII characters (RFC 9380, 3.1 and 5.3.1). */
export function isDomainTag(scheme: string): boolean {
  return /^[ -~]{1,255}$/.test(scheme)
}
