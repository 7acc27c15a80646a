// The Web3 Secret Storage Definition, version 3, which geth writes.
import { pbkdf2Async } from '@noble/hashes/pbkdf2.js'
import { scryptAsync } from '@noble/hashes/scrypt.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { keccak_256 } from '@noble/hashes/sha3.js'
import { concatBytes, hexToBytes } from '@noble/hashes/utils.js'
import { equalBytes, QuorateError } from '@quorate/engine-api/basics'
import { parseSettings, wholeNumber } from '@quorate/engine-api/settings'
import { decrypt } from 'ethereum-cryptography/aes.js'
import * as v from 'valibot'

function hex(minBytes: number, maxBytes = minBytes): v.GenericSchema<string, Uint8Array> {
  const message = `expected ${minBytes === maxBytes ? minBytes : `${minBytes} to ${maxBytes}`} bytes of hex`
  const pattern = new RegExp(`^([0-9a-f]{2}){${minBytes},${maxBytes}}$`, 'i')
  return v.pipe(
    v.string(message),
    v.regex(pattern, message),
    v.transform((text): Uint8Array => hexToBytes(text)),
  )
}

const cipher = {
  cipher: v.literal('aes-128-ctr'),
  // Early versions of geth dropped a key's leading zeros.
  ciphertext: hex(1, 32),
  cipherparams: v.object({ iv: hex(16) }),
  mac: hex(32),
}
const derivation = { salt: hex(1, 256), dklen: wholeNumber(32, 64) }
/** Eight times the work of geth's standard setting, and at most 1 GiB. */
const maxScryptBlocks = 2 ** 23
const maxScryptWork = 2 ** 24
const scryptParams = v.pipe(
  v.object({ ...derivation, n: wholeNumber(2), r: wholeNumber(1, 64), p: wholeNumber(1, 64) }),
  v.check(({ n }) => /^10+$/.test(n.toString(2)), 'expected n to be a power of two'),
  v.check(
    ({ n, r, p }) => n * r <= maxScryptBlocks && n * r * p <= maxScryptWork,
    'the cost is above the limit',
  ),
)
const schema = v.object({
  version: v.literal(3),
  crypto: v.variant('kdf', [
    v.object({ ...cipher, kdf: v.literal('scrypt'), kdfparams: scryptParams }),
    v.object({
      ...cipher,
      kdf: v.literal('pbkdf2'),
      kdfparams: v.object({ ...derivation, c: wholeNumber(1, 10_000_000), prf: v.literal('hmac-sha256') }),
    }),
  ]),
})

function deriveKey(
  crypto: v.InferOutput<typeof schema>['crypto'],
  password: Uint8Array,
): Promise<Uint8Array> {
  if (crypto.kdf === 'pbkdf2') {
    const { salt, c, dklen } = crypto.kdfparams
    return pbkdf2Async(sha256, password, salt, { c, dkLen: dklen })
  }
  const { salt, n, r, p, dklen } = crypto.kdfparams
  return scryptAsync(password, salt, { N: n, r, p, dkLen: dklen, maxmem: 2 ** 31 })
}

/** The secret key in a keystore. The password is asked for only once the file is known to be usable. */
export async function decryptKeystore(
  file: Record<string, unknown>,
  password: () => Promise<Uint8Array>,
): Promise<Uint8Array> {
  // geth reads keys in any case, and several wallets write `Crypto`.
  const { crypto } = parseSettings(
    schema,
    { version: file.version, crypto: file.crypto ?? file.Crypto },
    'bad-keystore',
  )
  const derived = await deriveKey(crypto, await password())
  if (!equalBytes(keccak_256(concatBytes(derived.subarray(16, 32), crypto.ciphertext)), crypto.mac)) {
    throw new QuorateError('wrong-password', 'the password does not open this keystore')
  }
  const key = decrypt(crypto.ciphertext, derived.subarray(0, 16), crypto.cipherparams.iv, crypto.cipher)
  return concatBytes(new Uint8Array(32 - key.length), key)
}
