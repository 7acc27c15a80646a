// AstroLune's encrypted seed file: Argon2id feeds XChaCha20-Poly1305, which also authenticates the header.
import { randomBytes } from '@noble/hashes/utils.js'
import { equalBytes, QuorateError } from '@quorate/engine-api/basics'
import { type CryptoOptions, seedBytes, selectBackend, signingKey } from '../crypto/ed25519.js'
import { Envelope, keyField, raw, u8, u32 } from '../layout.js'

/** What a vault's key is for. A wallet's key may ask for admission, but never approves or votes. */
export type VaultPurpose = 'wallet' | 'consensus'

const purposes: readonly VaultPurpose[] = ['wallet', 'consensus']
const suite = Uint8Array.of(1, 0, 0)
const cost = { memoryKib: 65_536, passes: 3, lanes: 1 }
const sealedBytes = seedBytes + 16
const [minPasswordBytes, maxPasswordBytes] = [12, 1024]
const envelope = new Envelope('a vault', 'ALVAULT1', {
  purpose: u8,
  suite: raw(3),
  memoryKib: u32,
  passes: u32,
  lanes: u32,
  salt: raw(16),
  nonce: raw(24),
  publicKey: keyField,
})

async function cipherFor(
  header: Uint8Array,
  password: Uint8Array,
  options?: CryptoOptions,
): Promise<Record<'encrypt' | 'decrypt', (bytes: Uint8Array) => Uint8Array>> {
  if (password.length < minPasswordBytes || password.length > maxPasswordBytes) {
    throw new QuorateError(
      'bad-password',
      `a vault's password has ${minPasswordBytes} to ${maxPasswordBytes} bytes`,
    )
  }
  const { salt, nonce } = envelope.read(header)
  const { xchacha20poly1305 } = await import('@noble/ciphers/chacha.js')
  return xchacha20poly1305(await selectBackend(options).stretch(password, salt, cost), nonce, header)
}

/** Encrypts a seed under a password of 12 to 1,024 bytes, with a fresh salt and nonce. */
export async function sealVault(
  seed: Uint8Array,
  password: Uint8Array,
  purpose: VaultPurpose,
  options?: CryptoOptions,
): Promise<Uint8Array> {
  const fields = {
    purpose: purposes.indexOf(purpose) + 1,
    suite,
    ...cost,
    salt: randomBytes(16),
    nonce: randomBytes(24),
    publicKey: signingKey(seed, options).publicKey,
  }
  return envelope.write(fields, (await cipherFor(envelope.write(fields), password, options)).encrypt(seed))
}

/** Refuses other costs before any work, so that a file cannot ask for the machine's memory. */
function vaultPurpose(file: Uint8Array): VaultPurpose {
  const refusal = envelope.refusal(file, sealedBytes)
  if (refusal) throw new QuorateError(refusal.code, refusal.detail)
  const fields = envelope.read(file)
  const purpose = purposes[fields.purpose - 1]
  const usualCost =
    fields.memoryKib === cost.memoryKib && fields.passes === cost.passes && fields.lanes === cost.lanes
  if (purpose && usualCost && equalBytes(fields.suite, suite)) return purpose
  throw new QuorateError(
    'unsupported-format',
    "the vault's purpose, cipher or Argon2id cost is not supported",
  )
}

async function openVault(
  file: Uint8Array,
  password: Uint8Array,
  options?: CryptoOptions,
): Promise<Uint8Array> {
  const cipher = await cipherFor(file.subarray(0, envelope.size), password, options)
  let seed: Uint8Array
  try {
    seed = cipher.decrypt(file.subarray(envelope.size))
  } catch {
    throw new QuorateError('wrong-password', 'the password is wrong, or the vault is damaged')
  }
  if (equalBytes(signingKey(seed, options).publicKey, envelope.read(file).publicKey)) return seed
  throw new QuorateError('bad-vault', "the vault's seed does not give its public key")
}

/**
 * The seed in a key file: 32 raw bytes, or a vault. Asks for a password only to open a vault, and throws if
 * `options.purpose` is given and the vault has the other one.
 */
export async function readSeed(
  file: Uint8Array,
  password: () => Promise<Uint8Array>,
  options?: CryptoOptions & { readonly purpose?: VaultPurpose },
): Promise<Uint8Array> {
  if (!envelope.matches(file)) {
    if (file.length === seedBytes) return file
    const detail = `expected a vault or a seed of ${seedBytes} raw bytes (not hex, and with no line ending), got ${file.length} bytes`
    throw new QuorateError('bad-seed', detail)
  }
  const purpose = vaultPurpose(file)
  if (options?.purpose && options.purpose !== purpose) {
    throw new QuorateError('wrong-purpose', `expected a ${options.purpose} vault, got a ${purpose} vault`)
  }
  return openVault(file, await password(), options)
}
