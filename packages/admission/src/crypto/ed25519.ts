// Ed25519 as ed25519-dalek's `verify_strict` has it: canonical encodings, no point of small order, and the
// equation without the cofactor. Verifiers that differ on any of these let one signer fork a chain.
import { hexToBytes } from '@noble/hashes/utils.js'
import { type Crypto, QuorateError } from '@quorate/engine-api/basics'
import { fastBackend } from '#fast'
import type { Backend, SigningKey } from './backend.js'
import { isOnCurve } from './curve.js'
import { portableBackend } from './portable.js'

/** Chooses a back end. By default it is `fast` where that loads, else `portable`. */
export interface CryptoOptions {
  readonly crypto?: Crypto
}

export const seedBytes = 32

// Little-endian, as on the wire.
const fieldOrder = hexToBytes(`ed${'ff'.repeat(30)}7f`)
const groupOrder = hexToBytes(`edd3f55c1a631258d69cf7a2def9de14${'00'.repeat(15)}10`)
/** The eight points of small order have these five y coordinates. */
const smallOrderYs = [
  '00'.repeat(32),
  `01${'00'.repeat(31)}`,
  `ec${'ff'.repeat(30)}7f`,
  '26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05',
  'c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a',
].map((hex) => hexToBytes(hex))

/** Compares the 32-byte number at `offset`, its top byte masked, with `other`. */
function compareNumber(bytes: Uint8Array, offset: number, topMask: number, other: Uint8Array): number {
  let difference = ((bytes[offset + 31] as number) & topMask) - (other[31] as number)
  for (let index = 30; index >= 0 && difference === 0; index--) {
    difference = (bytes[offset + index] as number) - (other[index] as number)
  }
  return difference
}

/** Whether the first 32 bytes hold a reduced y that no point of small order has. The top bit is x's sign. */
function isStrongEncoding(bytes: Uint8Array): boolean {
  for (const y of smallOrderYs) if (compareNumber(bytes, 0, 0x7f, y) === 0) return false
  return compareNumber(bytes, 0, 0x7f, fieldOrder) < 0
}

/** Whether the bytes are the one encoding of a point that is not of small order. Mixed order is allowed. */
export function isStrongKey(publicKey: Uint8Array): boolean {
  return publicKey.length === 32 && isStrongEncoding(publicKey) && isOnCurve(publicKey)
}

/**
 * Signatures of the empty message by the base point, whose R is off by a point of order 2, 4 and 8. Only an
 * equation with the cofactor accepts them.
 */
const cofactorProbes = [
  '9599999999999999999999999999999999999999999999999999999999999999cb88090fe116309da75e53b628dfe8dc7ba29364f7510b2fbd7888bc0987c501',
  '9bad33f580df7ecc49df5342bac8145d5bedc40f573d1b067f3c4ce449689a15cad73b8866f561e6bedaaa32817f394c954da3e437caa4034634694e03e59e01',
  '98519eadf35b995233b51b5cd23e9cc5a28b639b5a4af0ec903cb960d81b7819fd13cd52ad7f2d0665cf991059cd7a5d7b48c5cb5794f9ac3fbe47f7cf629001',
]

/** Revisions of libsodium differ on the cofactor, and an update of an optional dependency must not fork a chain. */
function isCofactorless({ equationHolds }: Backend): boolean {
  const basePoint = hexToBytes(`58${'66'.repeat(31)}`)
  return !cofactorProbes.some((probe) => equationHolds(basePoint, new Uint8Array(), hexToBytes(probe)))
}

function loadFast(): Backend | undefined {
  const backend = fastBackend()
  return backend && isCofactorless(backend) ? backend : undefined
}

let fast: { readonly backend: Backend | undefined } | undefined
let portable: Backend | undefined

/** Loads a back end on first use. */
export function selectBackend({ crypto }: CryptoOptions = {}): Backend {
  if (crypto !== 'portable') {
    fast ??= { backend: loadFast() }
    if (fast.backend) return fast.backend
    if (crypto === 'fast') {
      throw new QuorateError(
        'crypto-unavailable',
        'the fast back end needs Node.js, and a sodium-native that verifies without the cofactor',
      )
    }
  }
  portable ??= portableBackend()
  return portable
}

/** Strict, cofactorless Ed25519 verification. Every back end gives the same answer. */
export function verifySignature(
  publicKey: Uint8Array,
  message: Uint8Array,
  signature: Uint8Array,
  options?: CryptoOptions,
): boolean {
  return (
    publicKey.length === 32 &&
    signature.length === 64 &&
    isStrongEncoding(publicKey) &&
    isStrongEncoding(signature) &&
    compareNumber(signature, 32, 0xff, groupOrder) < 0 &&
    selectBackend(options).equationHolds(publicKey, message, signature)
  )
}

/** The key of a 32-byte seed. */
export function signingKey(seed: Uint8Array, options?: CryptoOptions): SigningKey {
  if (seed.length !== seedBytes) {
    throw new QuorateError('bad-seed', `expected a seed of ${seedBytes} bytes, got ${seed.length}`)
  }
  return selectBackend(options).signingKey(seed)
}
