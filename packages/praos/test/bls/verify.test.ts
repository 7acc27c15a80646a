import { bls12_381 } from '@noble/curves/bls12-381.js'
import { numberToBytesBE } from '@noble/curves/utils.js'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { modelled } from '../../src/bls/backends/modelled.js'
import { loadBls, possessionCheck, possessionTag, signatureTag } from '../../src/bls/index.js'
import { Verifier } from '../../src/bls/verifier.js'
import { aggregated, relatedSigner, signed, signerOf } from './fixtures.js'

const message = Uint8Array.of(1, 2, 3)
const { G1, G2, fields } = bls12_381

function identity(length, junk = 0) {
  return Uint8Array.of(0xc0, ...new Uint8Array(length - 2), junk)
}

/** A point of the curve outside the subgroup, as nearly all are, or an x that is on no point. */
function strayPoint({ Point }, length, reason) {
  for (let x = 1; ; x++) {
    const bytes = Uint8Array.of(0x80, ...new Uint8Array(length - 2), x)
    try {
      Point.fromBytes(bytes)
    } catch (error) {
      if (/subgroup/.test(error.message) === (reason === 'subgroup')) return bytes
    }
  }
}

describe.each(['fast', 'portable', 'modelled'])('%s', (crypto) => {
  test('a signature holds only for its key, message and tag', async () => {
    const bls = await loadBls(crypto)
    const check = signed(signerOf(bls, 1), message)
    const wrong = [
      { ...check, keys: [signerOf(bls, 2).publicKey] },
      { ...check, message: Uint8Array.of(1, 2) },
      { ...check, scheme: possessionTag },
      { ...check, scheme: '' },
      { ...check, keys: [] },
    ]
    expect(bls.crypto).toBe(crypto)
    expect(bls.verify([check, ...wrong])).toEqual([true, false, false, false, false, false])
  })

  test('signatures that are swapped, or shifted by +D and -D, are refused though their sum holds', async () => {
    const bls = await loadBls(crypto)
    const [first, second] = [1, 2].map((index) => signed(signerOf(bls, index), message))
    const raised = relatedSigner(bls, 1, (secret) => secret + 5n).sign(signatureTag, message)
    const lowered = relatedSigner(bls, 2, (secret) => secret - 5n).sign(signatureTag, message)
    const shifted = [
      { ...first, signature: raised },
      { ...second, signature: lowered },
    ]
    expect(bls.verify([aggregated(bls, shifted)])).toEqual([true])
    expect(bls.verify(shifted)).toEqual([false, false])
    expect(
      bls.verify([
        { ...first, signature: second.signature },
        { ...second, signature: first.signature },
      ]),
    ).toEqual([false, false])
  })

  test('a zero key sum is refused, before and after its votes are known', async () => {
    const bls = await loadBls(crypto)
    const votes = [signerOf(bls, 1), relatedSigner(bls, 1, (secret) => -secret)].map((signer) =>
      signed(signer, message),
    )
    const cancelled = aggregated(bls, votes)
    const attempts = [
      cancelled,
      { ...cancelled, signature: votes[0].signature },
      { ...cancelled, among: cancelled.keys },
    ]
    expect(bls.verify(attempts)).toEqual([false, false, false])
    expect(bls.verify(votes)).toEqual([true, true])
    expect(bls.verify(attempts)).toEqual([false, false, false])
  })

  test('a committee hint changes no answer, with repeated keys and absentees that cancel', async () => {
    const bls = await loadBls(crypto)
    const signers = [
      ...[1, 2, 1, 3, 4].map((index) => signerOf(bls, index)),
      relatedSigner(bls, 4, (secret) => -secret),
    ]
    const votes = signers.map((signer) => signed(signer, message))
    const among = signers.map((signer) => signer.publicKey)
    const of = (...seats) => ({
      ...aggregated(
        bls,
        seats.map((seat) => votes[seat]),
      ),
      among,
    })
    const valid = [of(0, 1, 2, 3), of(0, 1, 2, 3, 4, 5), of(1, 2, 3, 4), of(3, 2, 1, 0), of(0, 0, 0, 0)]
    const misled = { ...valid[0], among: [...among, new Uint8Array(96)] }
    const short = { ...valid[0], signature: valid[2].signature }
    expect(bls.verify([...valid, misled, short])).toEqual([true, true, true, true, true, true, false])
  })

  test('identity points and wrong lengths are refused', async () => {
    const bls = await loadBls(crypto)
    const check = signed(signerOf(bls, 1), message)
    const checks = [
      { ...check, keys: [identity(96)], signature: identity(48) },
      { ...check, keys: [...check.keys, identity(96)] },
      { ...check, signature: identity(48) },
      { ...check, signature: identity(48, 1) },
      { ...check, signature: check.signature.subarray(1) },
      { ...check, signature: Uint8Array.of(...check.signature, 0) },
      { ...check, keys: [new Uint8Array()] },
      possessionCheck(identity(96), identity(48)),
    ]
    expect(bls.verify(checks)).toEqual(checks.map(() => false))
    expect(() => bls.aggregate([identity(48)])).toThrow(expect.objectContaining({ code: 'bad-aggregate' }))
  })

  test('overwriting a key in place is noticed', async () => {
    const bls = await loadBls(crypto)
    const check = signed(signerOf(bls, 1), message)
    expect(bls.verify([check])).toEqual([true])
    check.keys[0].set(signerOf(bls, 2).publicKey)
    expect(bls.verify([check])).toEqual([false])
  })

  test('an aggregate of verified votes is judged exactly: most of them, all, a few, or one twice', async () => {
    const [bls, { signer }] = await Promise.all([
      loadBls(crypto),
      loadBls(crypto === 'modelled' ? crypto : 'fast'),
    ])
    const votes = Array.from({ length: 40 }, (_, index) => signed(signerOf({ signer }, index), message))
    expect(bls.verify([...votes, ...votes])).not.toContain(false)
    const valid = [votes.slice(5), votes, votes.slice(0, 3), [...votes.slice(1), votes[1]]].map((part) =>
      aggregated(bls, part),
    )
    const wrong = valid.map((check, index) => ({ ...check, signature: valid.at(index - 1).signature }))
    expect(bls.verify([...valid, ...wrong])).toEqual([true, true, true, true, false, false, false, false])
  })

  test('an aggregate with one signer whose vote is unknown is still judged rightly', async () => {
    const [bls, { signer }] = await Promise.all([
      loadBls(crypto),
      loadBls(crypto === 'modelled' ? crypto : 'fast'),
    ])
    const votes = Array.from({ length: 36 }, (_, index) => signed(signerOf({ signer }, index), message))
    bls.verify(votes.slice(1))
    const valid = aggregated(bls, votes.slice(0, 34))
    const { signature } = aggregated(bls, votes.slice(1, 34))
    expect(bls.verify([valid, { ...valid, signature }])).toEqual([true, false])
  })

  test('a mixed batch finds exactly its forgeries', async () => {
    const bls = await loadBls(crypto)
    const signers = Array.from({ length: crypto === 'portable' ? 4 : 40 }, (_, index) => signerOf(bls, index))
    const checks = signers.flatMap((signer, index) => [
      signed(signer, message),
      signed(signers[0], numberToBytesBE(index, 200), 'other tag'),
      possessionCheck(signer.publicKey, signer.sign(possessionTag, signer.publicKey)),
    ])
    expect((await loadBls(crypto)).verify(checks)).toEqual(checks.map(() => true))
    const isTrue = (index) => ![3, 8, 58].includes(index)
    const forged = checks.map((check, index) =>
      isTrue(index) ? check : { ...check, signature: checks[0].signature },
    )
    expect(bls.verify(forged)).toEqual(checks.map((_, index) => isTrue(index)))
  })
})

describe.each(['fast', 'portable'])('%s decoding', (crypto) => {
  test('takes only the compressed, reduced encoding of a point of the subgroup', async () => {
    const bls = await loadBls(crypto)
    for (const [group, length, takes] of [
      [G1, 48, bls.isSignature],
      [G2, 96, bls.isKey],
    ]) {
      const multiples = Array.from({ length: 30 }, (_, index) =>
        group.Point.BASE.multiplyUnsafe(BigInt(index + 1)).toBytes(),
      )
      const small = multiples.find((bytes) => (bytes[0] & 0x1f) < 5)
      const head =
        fields.Fp.fromBytes(Uint8Array.of(small[0] & 0x1f, ...small.subarray(1, 48))) + fields.Fp.ORDER
      const unreduced = Uint8Array.of(...numberToBytesBE(head, 48), ...small.subarray(48))
      unreduced[0] |= small[0] & 0xe0
      const refused = [
        unreduced,
        group.Point.BASE.toBytes(false),
        Uint8Array.of(small[0] & 0x7f, ...small.subarray(1)),
        Uint8Array.of(small[0] | 0x40, ...small.subarray(1)),
        Uint8Array.of(0x80, ...new Uint8Array(length - 1)),
        strayPoint(group, length, 'subgroup'),
        strayPoint(group, length, 'curve'),
      ]
      expect([small, ...refused].map(takes)).toEqual([true, ...refused.map(() => false)])
    }
  })
})

describe('batching', async () => {
  const bls = await loadBls('modelled')
  const signers = Array.from({ length: 900 }, (_, index) => signerOf(bls, index))
  const votes = signers.map((signer) => signed(signer, message))
  const forge = (isForged) =>
    votes.map((vote, index) =>
      isForged(index) ? { ...vote, signature: votes.at(index - 1).signature } : vote,
    )

  function counting() {
    const count = { pairings: 0 }
    const pairingsMatch = (signature, terms) => {
      count.pairings += terms.length
      return modelled.pairingsMatch(signature, terms)
    }
    const verifier = new Verifier({ ...modelled, pairingsMatch })
    return (checks) => {
      count.pairings = 0
      return { valid: verifier.verify(checks).filter(Boolean).length, ...count }
    }
  }

  test('answers are those of single checks, however they are grouped and whatever came before', () => {
    const spec = fc.record({
      seats: fc.array(fc.nat(3), { minLength: 1, maxLength: 3 }),
      text: fc.nat(2),
      signedText: fc.nat(2),
    })
    fc.assert(
      fc.property(fc.array(fc.array(spec, { maxLength: 30 })), (batches) => {
        const verifier = new Verifier(modelled)
        for (const batch of batches) {
          const checks = batch.map(({ seats, text, signedText }) => ({
            ...aggregated(
              bls,
              seats.map((seat) => signed(signers[seat], Uint8Array.of(signedText))),
            ),
            message: Uint8Array.of(text),
          }))
          expect(verifier.verify(checks)).toEqual(batch.map(({ text, signedText }) => text === signedText))
        }
      }),
      { seed: 4, numRuns: 60 },
    )
  })

  test('votes on one message share a pairing, and their certificate needs none', () => {
    const verify = counting()
    const certificate = aggregated(bls, votes.slice(100))
    expect(verify(votes)).toEqual({ valid: 900, pairings: 1 })
    expect(verify([certificate, { ...certificate, signature: votes[0].signature }])).toEqual({
      valid: 1,
      pairings: 0,
    })
  })

  test("one signer's many messages share a pairing", () => {
    expect(counting()([1, 2, 3].map((text) => signed(signers[0], Uint8Array.of(text))))).toEqual({
      valid: 3,
      pairings: 1,
    })
  })

  test('no proof of possession, good or bad, is checked twice', () => {
    const verify = counting()
    const proofs = signers.map((signer, index) =>
      possessionCheck(
        signer.publicKey,
        signer.sign(index === 7 ? signatureTag : possessionTag, signer.publicKey),
      ),
    )
    expect(verify(proofs).valid).toBe(899)
    expect(verify(structuredClone(proofs))).toEqual({ valid: 899, pairings: 0 })
  })

  test.each([
    ['one', (index) => index === 600, 20],
    ['one in twenty', (index) => index % 20 === 7, 330],
    ['every other', (index) => index % 2 === 1, 920],
    ['all', () => true, 920],
  ])('finding forgeries takes a bounded number of pairings: %s', (_name, isForged, most) => {
    const { valid, pairings } = counting()(forge(isForged))
    expect(valid).toBe(votes.filter((_, index) => !isForged(index)).length)
    expect(pairings).toBeLessThanOrEqual(most)
  })
})
