import { ED25519_TORSION_SUBGROUP, ed25519 } from '@noble/curves/ed25519.js'
import { bytesToNumberLE, concatBytes, numberToBytesLE } from '@noble/curves/utils.js'
import { sha512 } from '@noble/hashes/sha2.js'
import { describe, expect, test, vi } from 'vitest'
import { isStrongKey } from '../src/crypto/ed25519.js'
import { portableBackend } from '../src/crypto/portable.js'
import { createVerifier } from '../src/engine/verifier.js'
import { signingKey, verifySignature } from '../src/index.js'
import { backEnds, flipBit, fromHex, keys, range, withCode } from './kit.js'

const { Point } = ed25519
const { Fn, Fp } = Point
const torsion = ED25519_TORSION_SUBGROUP.map((hex) => Point.fromHex(hex))
const message = new Uint8Array(32).fill(0x42)
const challenge = (r, key, text) => Fn.create(bytesToNumberLE(sha512(concatBytes(r, key, text))))

/** Signs with secret `a` and nonce `r`, after adding points of small order to the key and to R. */
function signWithTorsion(a, r, keyTorsion, nonceTorsion) {
  const publicKey = Point.BASE.multiplyUnsafe(a).add(keyTorsion).toBytes()
  const nonce = Point.BASE.multiplyUnsafe(r).add(nonceTorsion).toBytes()
  const s = Fn.create(r + challenge(nonce, publicKey, message) * a)
  return { publicKey, signature: concatBytes(nonce, numberToBytesLE(s, 32)) }
}

/** The rule as it is stated, with no byte tricks and no tables. */
function naivelyValid({ publicKey, signature }) {
  const [key, nonce] = [Point.fromBytes(publicKey), Point.fromBytes(signature.subarray(0, 32))]
  if (key.isSmallOrder() || nonce.isSmallOrder()) return false
  const k = challenge(signature.subarray(0, 32), publicKey, message)
  return Point.BASE.multiplyUnsafe(bytesToNumberLE(signature.subarray(32))).equals(
    nonce.add(key.multiplyUnsafe(k)),
  )
}

const torsionCases = [
  [11n, 13n],
  [11n, 17n],
  [0n, 13n],
  [11n, 0n],
].flatMap(([a, r]) =>
  torsion.flatMap((onKey) => torsion.map((onNonce) => signWithTorsion(a, r, onKey, onNonce))),
)
const expected = torsionCases.map(naivelyValid)

describe.each(backEnds)('strict Ed25519 on the %s back end', (crypto) => {
  const verify = (key, text, signature) => verifySignature(key, text, signature, { crypto })

  test('signatures are those of RFC 8032', () => {
    const key = signingKey(keys[0].seed, { crypto })
    expect(key.publicKey).toEqual(ed25519.getPublicKey(keys[0].seed))
    expect(key.sign(message)).toEqual(ed25519.sign(message, keys[0].seed))
    expect(() => signingKey(new Uint8Array(31), { crypto })).toThrow(withCode('bad-seed'))
  })

  test('the equation has no cofactor, and small order is refused, for every pair of torsion points', () => {
    expect(torsionCases.map(({ publicKey, signature }) => verify(publicKey, message, signature))).toEqual(
      expected,
    )
    expect(expected.filter(Boolean).length).toBeGreaterThan(4)
  })

  test('S must be reduced, and lengths exact', () => {
    const signature = keys[0].sign(message)
    const unreduced = numberToBytesLE(bytesToNumberLE(signature.subarray(32)) + Fn.ORDER, 32)
    const wrong = [
      concatBytes(signature.subarray(0, 32), unreduced),
      signature.subarray(1),
      concatBytes(signature, Uint8Array.of(0)),
    ]
    expect(verify(keys[0].publicKey, message, signature)).toBe(true)
    expect(wrong.map((bytes) => verify(keys[0].publicKey, message, bytes))).toEqual([false, false, false])
    expect(verify(keys[0].publicKey.subarray(1), message, signature)).toBe(false)
  })

  test('a key that is no point verifies nothing', () => {
    expect(verify(numberToBytesLE(2n, 32), message, keys[0].sign(message))).toBe(false)
  })
})

test('a native library that multiplies by the cofactor is never used', async () => {
  const equationHolds = (key, text, signature) => ed25519.verify(signature, text, key)
  vi.resetModules()
  vi.doMock('../src/crypto/fast.node.js', () => ({ fastBackend: () => ({ crypto: 'fast', equationHolds }) }))
  const { selectBackend } = await import('../src/crypto/ed25519.js')
  vi.doUnmock('../src/crypto/fast.node.js')
  expect(selectBackend().crypto).toBe('portable')
  expect(() => selectBackend({ crypto: 'fast' })).toThrow(withCode('crypto-unavailable'))
})

test('the portable back end answers the same before and after it builds its tables', () => {
  const { equationHolds } = portableBackend()
  const signature = keys[0].sign(message)
  const answers = range(530).map((n) =>
    equationHolds(keys[0].publicKey, n % 2 ? flipBit(message, 0) : message, signature),
  )
  expect(answers).toEqual(range(530).map((n) => n % 2 === 0))
})

test('a key is strong only if it is a canonical point and not of small order', () => {
  const small = ED25519_TORSION_SUBGROUP.flatMap((hex) => [fromHex(hex), flipBit(fromHex(hex), 255)])
  const unreduced = range(19).map((y) => numberToBytesLE(Fp.ORDER + BigInt(y), 32))
  expect([...small, ...unreduced, numberToBytesLE(2n, 32)].filter(isStrongKey)).toEqual([])
  expect(torsion.every((point) => isStrongKey(Point.BASE.add(point).toBytes()))).toBe(true)
})

test('the quick test for a point agrees with decoding it', () => {
  const decodes = (bytes) => {
    try {
      return !Point.fromBytes(bytes).isSmallOrder()
    } catch {
      return false
    }
  }
  const small = range(64).map((y) => numberToBytesLE(BigInt(y), 32))
  // Where y is 2^k + 1, y^2 - 1 ends in many zero bits.
  const sparse = range(250).map((bits) => numberToBytesLE(2n ** BigInt(bits) + 1n, 32))
  const random = range(600).map((n) => sha512(Uint8Array.of(n, n >> 8)).subarray(0, 32))
  const encodings = [...small, ...sparse, ...random]
  expect(encodings.map(isStrongKey)).toEqual(encodings.map(decodes))
})

test("the engine's memory of a success does not vouch for any other check", () => {
  const verify = createVerifier({})
  const check = { scheme: 'ed25519', keys: [keys[0].publicKey], message, signature: keys[0].sign(message) }
  expect([verify(check), verify(check)]).toEqual([true, true])
  const others = [
    { message: flipBit(message, 255) },
    { message: message.subarray(0, 31) },
    { signature: flipBit(check.signature, 300) },
    { keys: [keys[1].publicKey] },
    { keys: [keys[0].publicKey, keys[1].publicKey] },
    { scheme: 'other' },
  ]
  expect(others.filter((other) => verify({ ...check, ...other }))).toEqual([])
})
