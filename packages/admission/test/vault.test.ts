import { xchacha20poly1305 } from '@noble/ciphers/chacha.js'
import { expect, test } from 'vitest'
import { selectBackend } from '../src/crypto/ed25519.js'
import { admission, readSeed, sealVault } from '../src/index.js'
import { flipBit, hex, keys, overwrite, withCode } from './kit.js'

const { seed, publicKey } = keys[0]
const password = new TextEncoder().encode('twelve bytes')
const given = async () => password
const unasked = () => Promise.reject(new Error('no password should be asked for'))
const vault = await sealVault(seed, password, 'consensus')

test("a vault has AstroLune's layout, and a fresh salt and nonce", async () => {
  const wallet = await sealVault(seed, password, 'wallet')
  const start = (purpose) => `${hex(Buffer.from('ALVAULT1'))}${purpose}010000000001000300000001000000`
  expect([vault, wallet].map((file) => hex(file.subarray(0, 24)))).toEqual([start('02'), start('01')])
  expect([vault.length, vault.subarray(64, 96)]).toEqual([144, publicKey])
  expect(wallet.subarray(24, 40)).not.toEqual(vault.subarray(24, 40))
  expect(wallet.subarray(40, 64)).not.toEqual(vault.subarray(40, 64))
  await expect(admission.keyFile.read(wallet, unasked)).rejects.toThrow(withCode('wrong-purpose'))
})

test('a vault sealed by libsodium opens with the portable Argon2id', async () => {
  expect(await readSeed(vault, given, { crypto: 'portable' })).toEqual(seed)
})

test("a node's key file is a raw seed or a consensus vault", async () => {
  const raw = admission.keyFile.write({ seed: hex(seed) })
  expect(raw).toEqual(seed)
  expect(await admission.keyFile.read(raw, unasked)).toEqual(await admission.keyFile.read(vault, given))
})

test('a wrong password or a changed header opens nothing', async () => {
  await expect(readSeed(vault, async () => flipBit(password, 0))).rejects.toThrow(withCode('wrong-password'))
  await expect(readSeed(overwrite(vault, 8, [1]), given)).rejects.toThrow(withCode('wrong-password'))
})

test('the sealed seed must give the stored public key', async () => {
  const key = await selectBackend().stretch(password, vault.subarray(24, 40), {
    memoryKib: 65_536,
    passes: 3,
  })
  const sealed = xchacha20poly1305(key, vault.subarray(40, 64), vault.subarray(0, 96)).encrypt(keys[1].seed)
  await expect(readSeed(overwrite(vault, 96, sealed), given)).rejects.toThrow(withCode('bad-vault'))
})

test.each([8, 9, 11, 15, 16, 20])(
  'another purpose, cipher or cost is refused before any work (byte %i)',
  async (at) => {
    await expect(readSeed(overwrite(vault, at, [9]), unasked)).rejects.toThrow(withCode('unsupported-format'))
  },
)

test.each([11, 1025])('a password of %i bytes is refused', async (length) => {
  await expect(sealVault(seed, new Uint8Array(length), 'wallet')).rejects.toThrow(withCode('bad-password'))
})

test('a seed in hex, or with a line ending, is refused with the cause and without being shown', async () => {
  for (const file of [Buffer.from(hex(seed)), Uint8Array.of(...seed, 10)]) {
    const error = await readSeed(file, unasked).catch((thrown) => thrown)
    expect(error).toMatchObject({ code: 'bad-seed', message: expect.stringContaining('not hex') })
    expect(error.message).not.toContain(hex(seed))
  }
})
