import { encodeBitfield } from '@quorate/praos/bls'
import { expect } from 'vitest'
import { deriveSecretKey, fraction, proveKey, signVote } from '../src/rules.js'

export const hash = new Uint8Array(32).fill(7)
export const quorum = fraction(3n, 4n)

export const poolId = (index) => index.toString(16).padStart(56, '0')

export const failsWith = (code) => expect.objectContaining({ code })

/** Pools with these stakes and ids in order, keys registered in epoch 0, and their signers. */
export function network(bls, stakes, profile = undefined) {
  const signers = stakes.map((_, index) => {
    const seed = new Uint8Array(32)
    new DataView(seed.buffer).setUint32(0, index)
    return bls.signer(deriveSecretKey(seed), { publicSeed: true })
  })
  const pools = stakes.map((stake, index) => ({
    poolId: poolId(index),
    stake: BigInt(stake),
    key: { ...proveKey(signers[index], profile), registeredEpoch: 0 },
  }))
  const voteOf = (seat, signed = hash) => signVote(signers[seat], signed, seat, profile)
  const certificateOf = (seats, signed = hash) => ({
    signers: encodeBitfield(seats, stakes.length),
    signature: bls.aggregate(seats.map((seat) => voteOf(seat, signed).signature)),
  })
  return { signers, pools, voteOf, certificateOf }
}
