import {
  accept,
  fromId,
  type Id,
  present,
  QuorateError,
  toId,
  unwrap,
  type Verdict,
} from '@quorate/engine-api/basics'
import type { Backend } from '../crypto/backend.js'
import { sealBytes } from './extra-data.js'
import { encodeHeader, type HeaderFields, parseHeader } from './header.js'
import { listParts, readPrefix, stringParts } from './rlp.js'

/** A header with its hash and sealer worked out. Plain data, on which no rule has been checked. */
export interface SealedHeader {
  readonly bytes: Uint8Array
  readonly fields: HeaderFields
  readonly hash: Id
  /** Who signed it, and so who is paid its fees. Absent if the seal yields nobody, as in a genesis. */
  readonly sealer: Id | undefined
}

const curveOrder = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n
const fieldsBeforeExtraData = 12

/** The highest `v` that geth passes to the curve. */
export const maxRecoveryId = 3

/** What a sealer signs: the hash of a well-formed header with the seal cut from `extraData`. */
export function sealHash({ keccak }: Backend, header: Uint8Array): Uint8Array {
  const { start } = present(readPrefix(header, 0))
  let extraData = present(readPrefix(header, start))
  for (let skipped = 0; skipped < fieldsBeforeExtraData; skipped++)
    extraData = present(readPrefix(header, extraData.end))
  return keccak(
    ...listParts([
      header.subarray(start, extraData.offset),
      ...stringParts(header.subarray(extraData.start, extraData.end - sealBytes)),
      header.subarray(extraData.end),
    ]),
  )
}

function addressOfPublicKey({ keccak }: Backend, publicKey: Uint8Array): Id {
  return toId(keccak(publicKey.subarray(1)).slice(12))
}

/** As in geth, a high `s` is accepted, so one signed header has two valid hashes. */
function recoverSealer(backend: Backend, header: Uint8Array, extraData: Uint8Array): Id | undefined {
  const recovery = extraData[extraData.length - 1] ?? 0
  if (extraData.length < sealBytes || recovery > maxRecoveryId) return undefined
  const digest = sealHash(backend, header)
  try {
    return addressOfPublicKey(backend, backend.recover(digest, extraData.subarray(-sealBytes, -1), recovery))
  } catch {
    return undefined
  }
}

/** Parses, hashes and recovers. A bad seal is left for the rules to refuse, in their order. */
export function decodeHeader(backend: Backend, bytes: Uint8Array): Verdict<SealedHeader> {
  const parsed = parseHeader(bytes)
  if (!parsed.ok) return parsed
  const fields = parsed.value
  return accept({
    bytes,
    fields,
    hash: toId(backend.keccak(bytes)),
    sealer: recoverSealer(backend, bytes, fields.extraData),
  })
}

/** A secret key as 32 bytes, or as hex with or without `0x`. */
export type SecretKey = Uint8Array | string

/** A secret key's bytes. Throws `bad-key`, and never shows the key. */
export function secretKeyBytes(key: SecretKey): Uint8Array {
  const text = key instanceof Uint8Array ? toId(key) : key
  if (typeof text !== 'string' || !/^(0x)?[0-9a-f]{64}$/i.test(text)) {
    throw new QuorateError('bad-key', 'expected a secret key of 32 bytes, or 64 hex digits')
  }
  const hex: Id = `0x${text.slice(-64)}`
  if (BigInt(hex) === 0n || BigInt(hex) >= curveOrder) {
    throw new QuorateError('bad-key', 'the secret key is outside the range of secp256k1')
  }
  return fromId(hex)
}

/** A key that is ready to seal. */
export interface Sealer {
  readonly address: Id
  /** Encodes the header, with a signature in place of the last 65 bytes of `extraData`. */
  seal(fields: HeaderFields): Uint8Array
}

export function createSealer(backend: Backend, key: SecretKey): Sealer {
  const secretKey = secretKeyBytes(key)
  return {
    address: addressOfPublicKey(backend, backend.publicKey(secretKey)),
    seal(fields) {
      const bytes = encodeHeader(fields)
      const { extraData } = unwrap(parseHeader(bytes))
      extraData.set(backend.sign(sealHash(backend, bytes), secretKey), extraData.length - sealBytes)
      return bytes
    },
  }
}
