import { bls12_381 } from '@noble/curves/bls12-381.js'
import { numberToBytesBE } from '@noble/curves/utils.js'
import { signatureTag } from '@quorate/praos/bls'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  decodeCertificate,
  decodeVote,
  decodeVotes,
  encodeCertificate,
  encodeVote,
  fraction,
  loadBls,
  proveKey,
  selectCommittee,
  signVote,
  VoteCollector,
  verifyCertificate,
  verifyKey,
  verifyVote,
  voteMessage,
} from '../src/rules.js'
import { hash, network, quorum } from './fixtures.js'

const { Fr } = bls12_381.fields
const otherHash = new Uint8Array(32)
const signerOf = (bls, secret) => bls.signer(numberToBytesBE(Fr.create(secret), 32), { publicSeed: true })

describe.each(['fast', 'portable', 'modelled'])('%s', async (crypto) => {
  const bls = await loadBls(crypto)
  const { pools, signers, voteOf, certificateOf } = network(bls, [40, 35, 24, 1])
  const committee = selectCommittee(bls, pools, { size: 900, quorum })
  const verify = (certificate, by = committee) => verifyCertificate(bls, by, hash, certificate)
  const withKey = (seat, key) =>
    selectCommittee(bls, pools.with(seat, { ...pools[seat], key }), { size: 4, quorum })

  test('exactly the quorum passes, and one lovelace less does not', () => {
    expect(verify(certificateOf([0, 1]))).toMatchObject({
      ok: true,
      value: { seats: [0, 1], weight: 75n },
      unverified: [],
    })
    const stricter = selectCommittee(bls, pools, { size: 4, quorum: fraction(751n, 1000n) })
    expect(verify(certificateOf([0, 1]), stricter).code).toBe('below-quorum')
  })

  test('the bitfield has the length of the seated count, not of N', () => {
    for (const signers of [Uint8Array.of(), Uint8Array.of(0xc0, 0), new Uint8Array(113).fill(0xc0, 0, 1)]) {
      expect(verify({ ...certificateOf([0, 1]), signers }).code).toBe('bitfield-length')
    }
  })

  test('a keyless signer is refused with its seat, even when the rest are a quorum', () => {
    expect(verify(certificateOf([0, 1, 3]), withKey(3, undefined))).toMatchObject({
      code: 'keyless-signer',
      seat: 3,
    })
    expect(verify(certificateOf([0, 1]), withKey(3, undefined)).ok).toBe(true)
  })

  test('the signature is that of exactly the marked seats, over this block', () => {
    const { signers } = certificateOf([0, 1, 2])
    const identity = Uint8Array.of(0xc0, ...new Uint8Array(47))
    for (const { signature } of [
      certificateOf([0, 1]),
      certificateOf([0, 1, 2], otherHash),
      { signature: identity },
    ]) {
      const refusal = verify({ signers, signature })
      expect([refusal.code, refusal.otherProfile]).toEqual(['bad-signature', undefined])
    }
  })

  test('a rogue key has no proof, so it cannot sign for others', () => {
    // The rogue key is 5 times the generator less the victim's, so that 5 signs for the two together.
    const [victim, rogue, attacker] = [9n, 5n - 9n, 5n].map((secret) => signerOf(bls, secret))
    const forged = { signers: Uint8Array.of(0xc0), signature: signVote(attacker, hash, 0).signature }
    const keys = [victim.publicKey, rogue.publicKey]
    expect(
      bls.verify([{ scheme: signatureTag, keys, message: voteMessage(hash), signature: forged.signature }]),
    ).toEqual([true])
    const rogueKey = { publicKey: rogue.publicKey, proof: proveKey(attacker).proof }
    const attacked = [
      { ...pools[0], key: proveKey(victim) },
      { ...pools[1], key: rogueKey },
    ]
    expect(verifyKey(bls, rogueKey).code).toBe('bad-proof')
    expect(verify(forged, selectCommittee(bls, attacked, { size: 2, quorum }))).toMatchObject({
      code: 'keyless-signer',
      seat: 1,
    })
  })

  test('keys that sum to zero make no certificate', () => {
    const pair = [9n, -9n].map((secret) => signerOf(bls, secret))
    const zero = selectCommittee(
      bls,
      pair.map((signer, seat) => ({ ...pools[seat], key: proveKey(signer) })),
      { size: 2, quorum },
    )
    const votes = pair.map((signer, seat) => signVote(signer, hash, seat))
    const signature = bls.aggregate(votes.map((vote) => vote.signature))
    expect(verify({ signers: Uint8Array.of(0xc0), signature }, zero).code).toBe('bad-signature')
    const collector = new VoteCollector(bls, zero, hash)
    for (const vote of votes) collector.add(vote)
    expect([collector.tally().votes, collector.certificate()]).toEqual([2, undefined])
  })

  test('a vote is judged by its seat and signature', () => {
    expect(verifyVote(bls, committee, voteOf(2))).toMatchObject({ ok: true, value: { weight: 24n } })
    expect(verifyVote(bls, committee, { ...voteOf(2), seat: 1 })).toMatchObject({
      code: 'bad-signature',
      seat: 1,
    })
    expect(verifyVote(bls, committee, { ...voteOf(2), seat: 4 })).toMatchObject({
      code: 'unknown-seat',
      seat: 4,
    })
    expect(verifyVote(bls, withKey(2, undefined), voteOf(2))).toMatchObject({ code: 'keyless-seat', seat: 2 })
  })

  test('a refusal says when the other profile would pass', () => {
    const other = { otherProfile: 'blueprint' }
    const oldKey = proveKey(signers[0], 'blueprint')
    expect(verifyKey(bls, oldKey)).toMatchObject({ code: 'other-profile', ...other })
    expect(verify(certificateOf([0, 1]), withKey(0, oldKey))).toMatchObject({
      code: 'keyless-signer',
      seat: 0,
      ...other,
    })
    expect(verifyVote(bls, committee, signVote(signers[0], hash, 0, 'blueprint'))).toMatchObject(other)
    expect(verify(network(bls, [1, 1], 'blueprint').certificateOf([0, 1]))).toMatchObject({
      code: 'bad-signature',
      ...other,
    })
  })
})

describe('on any back end', async () => {
  const bls = await loadBls('modelled')

  test('padding bits are ignored under cardano and refused under blueprint', () => {
    const verify = (profile, byte) => {
      const { pools, certificateOf } = network(bls, [1, 1], profile)
      const committee = selectCommittee(bls, pools, { size: 2, quorum, profile })
      return verifyCertificate(bls, committee, hash, {
        ...certificateOf([0, 1]),
        signers: Uint8Array.of(byte),
      })
    }
    expect(verify('cardano', 0xe1).value).toEqual({ seats: [0, 1], weight: 2n })
    expect(verify('blueprint', 0xc0).ok).toBe(true)
    expect(verify('blueprint', 0xe1)).toMatchObject({ code: 'padding-bit', seat: 2, otherProfile: 'cardano' })
  })

  test('a certificate needs a signer even when the quorum is zero', () => {
    const { pools, certificateOf } = network(bls, [1])
    const committee = selectCommittee(bls, pools, { size: 1, quorum: fraction(0n) })
    expect(
      verifyCertificate(bls, committee, hash, { ...certificateOf([0]), signers: Uint8Array.of(0) }).code,
    ).toBe('no-signers')
  })

  test('a key that two seats share is added for each', () => {
    const { pools, voteOf } = network(bls, [1, 1])
    const committee = selectCommittee(bls, [pools[0], { ...pools[1], key: pools[0].key }], {
      size: 2,
      quorum,
    })
    const { signature } = voteOf(0)
    const verify = (signatures) =>
      verifyCertificate(bls, committee, hash, {
        signers: Uint8Array.of(0xc0),
        signature: bls.aggregate(signatures),
      })
    expect([verify([signature, signature]).ok, verify([signature]).ok]).toEqual([true, false])
  })

  test('the collector certifies at the first vote that makes a true quorum, in any order among forgeries', () => {
    const stakes = [30, 25, 20, 10, 10, 5]
    const { pools, voteOf } = network(bls, stakes)
    const committee = selectCommittee(bls, pools, { size: 6, quorum })
    fc.assert(
      fc.property(
        fc.array(fc.tuple(fc.nat(5), fc.boolean()), { minLength: 12, maxLength: 40 }),
        (arrivals) => {
          const forged = []
          const collector = new VoteCollector(bls, committee, hash, (vote) => forged.push(vote))
          const real = new Set()
          for (const [seat, isReal] of arrivals) {
            collector.add(isReal ? voteOf(seat) : { ...voteOf(seat, otherHash), announcingRbHash: hash })
            if (isReal) real.add(seat)
            const seats = [...real].sort()
            const isQuorum = seats.reduce((total, seat) => total + stakes[seat], 0) >= 75
            const certificate = collector.certificate()
            expect(certificate && verifyCertificate(bls, committee, hash, certificate).value.seats).toEqual(
              isQuorum ? seats : undefined,
            )
          }
          expect(forged.filter((vote) => verifyVote(bls, committee, vote).ok)).toEqual([])
        },
      ),
      { seed: 1 },
    )
  })

  test('a caller may reuse the buffers that it gave the collector', () => {
    const { pools, voteOf, certificateOf } = network(bls, [1, 1, 1])
    const [buffer, wanted] = [encodeVote(voteOf(0)), hash.slice()]
    const collector = new VoteCollector(bls, selectCommittee(bls, pools, { size: 3, quorum }), wanted)
    wanted.fill(0)
    for (const seat of [0, 1, 2]) {
      buffer.set(encodeVote(voteOf(seat)))
      collector.add(decodeVote(buffer).value)
    }
    expect(collector.tally().votes).toBe(3)
    buffer.fill(0)
    expect(collector.certificate()).toEqual(certificateOf([0, 1, 2]))
  })

  test('the collector names forged votes, and says why it takes no other', () => {
    const { pools, voteOf } = network(bls, [2, 1])
    const forged = []
    const collector = new VoteCollector(
      bls,
      selectCommittee(bls, pools, { size: 2, quorum }),
      hash,
      ({ seat }) => forged.push(seat),
    )
    expect([collector.add({ ...voteOf(0), seat: 1 }), collector.add(voteOf(0))]).toEqual([
      undefined,
      undefined,
    ])
    expect([collector.tally(), forged]).toEqual([{ votes: 1, weight: 2n }, [1]])
    expect(collector.add(voteOf(0))).toMatchObject({ kind: 'stale', code: 'repeated-vote', seat: 0 })
    expect(collector.add({ ...voteOf(1), seat: 0 })).toMatchObject({
      kind: 'invalid',
      code: 'bad-signature',
      seat: 0,
    })
    expect(collector.add(voteOf(1, otherHash))).toMatchObject({ code: 'wrong-block', seat: 1 })
    expect(collector.add({ ...voteOf(1), seat: 2 }).code).toBe('unknown-seat')
  })
})

describe('CBOR', () => {
  const signature = new Uint8Array(48).fill(9)

  test('a vote is [hash, seat, signature] with a 16-bit seat', () => {
    const vote = { announcingRbHash: hash, seat: 65_535, signature }
    const bytes = Uint8Array.of(0x83, 0x58, 32, ...hash, 0x19, 0xff, 0xff, 0x58, 48, ...signature)
    expect([encodeVote(vote), decodeVote(bytes).value]).toEqual([bytes, vote])
    expect(decodeVotes(Uint8Array.of(...bytes, ...bytes)).value).toEqual([vote, vote])
    expect(decodeVote(encodeVote({ ...vote, seat: 65_536 })).code).toBe('malformed-vote')
  })

  test('a bitfield has at most 8,192 bytes', () => {
    const decode = (length) =>
      decodeCertificate(encodeCertificate({ signers: new Uint8Array(length), signature }))
    expect([decode(8192).ok, decode(8193).code]).toEqual([true, 'malformed-certificate'])
  })

  test("the ledger's looser encodings are read, unless strict", () => {
    const loose = Uint8Array.of(0x9f, 0x5f, 0x41, 0xe0, 0xff, 0x59, 0, 48, ...signature, 0xff)
    expect(decodeCertificate(loose).value).toEqual({ signers: Uint8Array.of(0xe0), signature })
    expect(decodeCertificate(loose, { strict: true }).code).toBe('malformed-certificate')
  })
})
