import { createCipheriv, pbkdf2Sync, scryptSync } from 'node:crypto'
import { keccak_256 } from '@noble/hashes/sha3.js'
import { clique } from '@quorate/clique'
import { toId } from '@quorate/engine-api/basics'
import { expect, test } from 'vitest'
import { key } from './chains.js'

const keys = { secretKey: toId(key.A) }
const digits = keys.secretKey.slice(2)
const read = (text, password) =>
  clique.keyFile.read(Buffer.from(text), async () => {
    expect(password, 'a password was asked for').toBeDefined()
    return Buffer.from(password)
  })

function keystore(kdf, changes = {}) {
  const [salt, iv] = [Buffer.alloc(32, 1), Buffer.alloc(16, 2)]
  const derived =
    kdf === 'scrypt'
      ? scryptSync('sesame', salt, 32, { N: 64, r: 8, p: 6 })
      : pbkdf2Sync('sesame', salt, 50, 32, 'sha256')
  const ciphertext = createCipheriv('aes-128-ctr', derived.subarray(0, 16), iv).update(key.A)
  const costs = kdf === 'scrypt' ? { n: 64, r: 8, p: 6 } : { c: 50, prf: 'hmac-sha256' }
  const crypto = {
    cipher: 'aes-128-ctr',
    ciphertext: ciphertext.toString('hex'),
    cipherparams: { iv: iv.toString('hex') },
    kdf,
    kdfparams: { dklen: 32, salt: salt.toString('hex'), ...costs, ...changes },
    mac: toId(keccak_256(Buffer.concat([derived.subarray(16), ciphertext]))).slice(2),
  }
  return JSON.stringify({ version: 3, crypto })
}

test.each([clique.keyFile.write(keys), `\ufeff0x${digits.toUpperCase()}\r\n`])(
  'a key in hex is read with no password',
  async (text) => {
    expect(await read(text)).toEqual(keys)
  },
)

test.each([keystore('scrypt'), keystore('pbkdf2').replace('"crypto"', '"Crypto"')])(
  'a keystore opens with its password alone',
  async (text) => {
    expect(await read(text, 'sesame')).toEqual(keys)
    await expect(read(text, 'Sesame')).rejects.toMatchObject({ code: 'wrong-password' })
  },
)

test.each([
  ['bad-key', digits.slice(1)],
  ['bad-keystore', `{"key": ${digits}`],
  ['bad-keystore', keystore('scrypt', { n: 2 ** 30 })],
  ['bad-keystore', keystore('scrypt', { n: 100 })],
])('an unusable file is refused as %s, and not quoted', async (code, text) => {
  await expect(read(text)).rejects.toMatchObject({
    code,
    message: expect.not.stringContaining(digits.slice(1, 9)),
  })
})
