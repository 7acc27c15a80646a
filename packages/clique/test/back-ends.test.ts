import { secp256k1 } from '@noble/curves/secp256k1.js'
import { deriveSeed, toId } from '@quorate/engine-api/basics'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { loadBackend } from '../src/crypto/backend.js'
import { key } from './chains.js'

const [fast, portable] = [await loadBackend('fast'), await loadBackend('portable')]
const { Fn } = secp256k1.Point

function recover(backend, digest, seal) {
  try {
    return toId(backend.recover(digest, seal.subarray(0, 64), seal[64]))
  } catch {
    return 'none'
  }
}

test('the fast back end is the default on Node.js', async () => {
  expect((await loadBackend()).name).toBe('fast')
})

test("once it knows the signers, the portable back end still recovers libsecp256k1's key from any seal", () => {
  for (let turn = 0; turn < 100; turn++) {
    const digest = deriveSeed(key.H, String(turn))
    recover(portable, digest, fast.sign(digest, turn % 2 ? key.A : key.B))
  }
  const highS = (seal) =>
    Uint8Array.of(
      ...seal.subarray(0, 32),
      ...Fn.toBytes(Fn.neg(Fn.fromBytes(seal.subarray(32, 64)))),
      seal[64],
    )
  const changes = [
    (seal) => seal,
    (seal) => highS(seal),
    (seal) => highS(seal).with(64, seal[64] ^ 1),
    (seal) => seal.with(64, seal[64] ^ 1),
    (seal) => seal.with(64, seal[64] + 2),
    (seal) => seal.with(9, seal[9] ^ 1),
  ]
  const digests = fc.oneof(
    fc.uint8Array({ minLength: 32, maxLength: 32 }),
    fc.constantFrom(new Uint8Array(32), new Uint8Array(32).fill(0xff)),
  )
  fc.assert(
    fc.property(
      digests,
      fc.constantFrom('A', 'B', 'C'),
      fc.constantFrom(...changes),
      (digest, name, change) => {
        recover(portable, digest, fast.sign(digest, name === 'A' ? key.B : key.A))
        const seal = change(fast.sign(digest, key[name]))
        expect(recover(portable, digest, seal)).toBe(recover(fast, digest, seal))
      },
    ),
    { seed: 5, numRuns: 200 },
  )
})
