// The same work through @chainsafe/blst, whose keys are in G1, and through noble's own functions.
// Both start from signature bytes and decoded keys, as we do.
import { randomBytes } from 'node:crypto'
import blst from '@chainsafe/blst'
import { bls12_381 } from '@noble/curves/bls12-381.js'
import { assert, present } from '@quorate/engine-api/basics'
import { type BlsKey, voteMessage } from '@quorate/leios-committee/rules'
import { possessionTag, signatureTag } from '@quorate/praos/bls'
import type { Trial } from '../../measure.js'
import type { Election } from './election.js'

const noble = bls12_381.shortSignatures

/** Noble checks this many singly, and its time is multiplied out. */
export const nobleSample = 20

export function blstTrials({ hash, votes, signers }: Election): Record<'votes' | 'certificate', Trial> {
  const message = voteMessage(hash)
  const secrets = votes.map(() => blst.SecretKey.fromKeygen(randomBytes(32)))
  const signed = secrets.map((secret) => ({
    key: secret.toPublicKey(),
    bytes: secret.sign(message).toBytes(),
  }))
  const signing = signers.map((seat) => present(signed[seat]))
  const keys = signing.map(({ key }) => key)
  const aggregate = blst.aggregateSerializedSignatures(signing.map(({ bytes }) => bytes)).toBytes()
  const decode = (bytes: Uint8Array): blst.Signature => blst.Signature.fromBytes(bytes, true)
  return {
    votes: () => () =>
      assert(
        signed.every(({ key, bytes }) => blst.verify(message, key, decode(bytes))),
        'blst accepts',
      ),
    certificate: () => () =>
      assert(blst.fastAggregateVerify(message, keys, decode(aggregate)), 'blst accepts'),
  }
}

export function nobleTrials(election: Election): Record<'votes' | 'certificate', Trial> {
  const { committee, hash, votes, signers, certificate } = election
  const keys = committee.keys.map((key) => bls12_381.G2.Point.fromBytes(key))
  const signing = signers.map((seat) => present(keys[seat]))
  const verify = (signature: Uint8Array, key: (typeof keys)[number]): void =>
    assert(noble.verify(signature, noble.hash(voteMessage(hash), signatureTag), key), 'noble accepts')
  return {
    votes: () => () => {
      for (const { seat, signature } of votes.slice(0, nobleSample)) verify(signature, present(keys[seat]))
    },
    certificate: () => () => verify(certificate.signature, noble.aggregatePublicKeys(signing)),
  }
}

export function nobleProofs(keys: readonly BlsKey[]): Trial {
  return () => () => {
    for (const { publicKey, proof } of keys.slice(0, nobleSample)) {
      assert(noble.verify(proof, noble.hash(publicKey, possessionTag), publicKey), 'noble accepts')
    }
  }
}
