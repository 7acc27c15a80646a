import blst from '@chainsafe/blst'
import { bls12_381 } from '@noble/curves/bls12-381.js'
import { numberToBytesBE } from '@noble/curves/utils.js'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { sumEach } from '../../src/bls/backends/affine-sums.js'
import { combineBySums } from '../../src/bls/backends/buckets.js'
import { deriveSecretKey, loadBls, signatureTag } from '../../src/bls/index.js'
import { order, secretOf } from './fixtures.js'

const failsWith = (code) => expect.objectContaining({ code })

test('the fast back end is the default on Node.js', async () => {
  expect((await loadBls()).crypto).toBe('fast')
})

test("key generation agrees with blst's, and needs 32 bytes of seed", () => {
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 32, maxLength: 64 }), (seed) => {
      expect(deriveSecretKey(seed)).toEqual(new Uint8Array(blst.SecretKey.fromKeygen(seed).toBytes()))
    }),
    { seed: 1, numRuns: 20 },
  )
  expect(() => deriveSecretKey(new Uint8Array(31))).toThrow(failsWith('short-seed'))
})

test.each([
  ['fast', true],
  ['fast', false],
  ['portable', true],
])("%s signing, public seed %s, gives noble's bytes", async (crypto, publicSeed) => {
  const { shortSignatures: noble } = bls12_381
  const signer = (await loadBls(crypto)).signer(secretOf(1), { publicSeed })
  expect(signer.publicKey).toEqual(noble.getPublicKey(secretOf(1)).toBytes())
  for (const tag of [signatureTag, 'another tag']) {
    for (const message of [new Uint8Array(), new Uint8Array(34).fill(7), new Uint8Array(2 ** 21)]) {
      expect(signer.sign(tag, message)).toEqual(noble.sign(noble.hash(message, tag), secretOf(1)).toBytes())
    }
  }
})

test('a secret key lies from 1 to r - 1, and a domain tag is short ASCII', async () => {
  const { signer } = await loadBls('modelled')
  for (const secret of [new Uint8Array(32), numberToBytesBE(order, 32), new Uint8Array(31).fill(1)]) {
    expect(() => signer(secret)).toThrow(failsWith('bad-secret-key'))
  }
  const last = signer(numberToBytesBE(order - 1n, 32))
  expect([last.publicKey.length, last.sign('x'.repeat(255), new Uint8Array()).length]).toEqual([96, 48])
  expect(() => last.sign('x'.repeat(256), new Uint8Array())).toThrow(failsWith('bad-domain-tag'))
})

test.each([1, 2, 31, 32, 100, 900, 9000])(
  'the bucket method equals a plain weighted sum of %i points',
  (count) => {
    const sum = (terms) => terms.reduce((total, term) => total + term)
    const draw = (seed) => fc.sample(fc.bigInt(1n, 2n ** 64n - 1n), { seed, numRuns: count })
    const [points, coefficients] = [draw(1), draw(2)]
    expect(combineBySums((lists) => lists.map(sum), points, coefficients)).toBe(
      sum(points.map((point, index) => point * coefficients[index])),
    )
  },
)

test('affine sums equal plain ones, with equal and opposite points among them', () => {
  const { Point } = bls12_381.G2
  const points = [1n, 2n, 3n].map((factor) => Point.fromAffine(Point.BASE.multiplyUnsafe(factor).toAffine()))
  const point = fc.constantFrom(...points, ...points.map((each) => each.negate()))
  fc.assert(
    fc.property(fc.array(fc.array(point, { maxLength: 80, size: 'max' }), { maxLength: 3 }), (lists) => {
      const plain = lists.map((list) => list.reduce((total, each) => total.add(each), Point.ZERO))
      expect(sumEach(Point, lists).map((sum, index) => sum.equals(plain[index]))).toEqual(
        lists.map(() => true),
      )
    }),
    { seed: 3, numRuns: 25 },
  )
})
