import { accept, type Check, invalid } from '@quorate/engine-api/basics'
import { type Bls, possessionCheck, type Signer } from '@quorate/praos/bls'
import { type Profile, rulesOf } from './profile.js'
import type { LeiosVerdict } from './refusal.js'

/** The `bls_key` of a pool's registration. */
export interface BlsKey {
  /** 96 bytes. */
  readonly publicKey: Uint8Array
  /** The proof of possession, 48 bytes. */
  readonly proof: Uint8Array
}

/** What came of a proof. With anything but `valid`, the key is rejected and its pool has none. */
export type ProofStatus = 'valid' | 'bad-proof' | 'other-profile'

/** A signer's public key with its proof of possession, ready to register. */
export function proveKey(signer: Signer, profile?: Profile): BlsKey {
  const { publicKey } = signer
  return { publicKey, proof: signer.sign(rulesOf(profile).proofTag, publicKey) }
}

/** The signature check that a key must pass at registration. It is what defeats a rogue key. */
function registrationCheck({ publicKey, proof }: BlsKey, profile?: Profile): Check {
  return possessionCheck(publicKey, proof, rulesOf(profile).proofTag)
}

/** Verifies proofs of possession as a batch. `bls` remembers the answers, so asking again costs no pairing. */
export function judgeProofs(bls: Bls, keys: readonly BlsKey[], profile?: Profile): ProofStatus[] {
  const valid = bls.verify(keys.map((key) => registrationCheck(key, profile)))
  const rejected = keys.filter((_key, index) => !valid[index])
  const validElsewhere = bls.verify(rejected.map((key) => registrationCheck(key, rulesOf(profile).other)))
  let next = 0
  return valid.map((holds) => (holds ? 'valid' : validElsewhere[next++] ? 'other-profile' : 'bad-proof'))
}

/** Checks one key as registration does, and says why it fails: `bad-key`, `bad-proof` or `other-profile`. */
export function verifyKey(bls: Bls, key: BlsKey, profile?: Profile): LeiosVerdict<BlsKey> {
  if (!bls.isKey(key.publicKey))
    return invalid('bad-key', 'the key is the identity, or no point of the group')
  const [status] = judgeProofs(bls, [key], profile)
  if (status === 'valid') return accept(key)
  if (status === 'bad-proof') return invalid(status, 'the proof of possession is not that of this key')
  const { other } = rulesOf(profile)
  return {
    ...invalid('other-profile', `the proof of possession holds only under profile ${other}`),
    otherProfile: other,
  }
}
