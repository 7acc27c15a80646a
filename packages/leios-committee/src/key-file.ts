// cardano-cli's key files: a JSON text envelope around a CBOR byte string.
import { QuorateError } from '@quorate/engine-api/basics'
import { keyBytes, signatureBytes } from '@quorate/praos/bls'
import { decodeCbor, encodeCbor } from '@quorate/praos/cbor'
import { bech32, hex } from '@scure/base'

/** What a key file holds. */
export type KeyFileKind = 'signing-key' | 'verification-key' | 'possession-proof'

interface Format {
  readonly kind: KeyFileKind
  readonly role: string
  readonly noun: string
  readonly length: number
  readonly bech32Prefix?: string
}

const formats: readonly Format[] = [
  { kind: 'signing-key', role: 'BlsSigningKey', noun: 'signing key', length: 32, bech32Prefix: 'bls_sk' },
  {
    kind: 'verification-key',
    role: 'BlsVerificationKey',
    noun: 'verification key',
    length: keyBytes,
    bech32Prefix: 'bls_vk',
  },
  { kind: 'possession-proof', role: 'BlsPossessionProof', noun: 'possession proof', length: signatureBytes },
]

/** The content of a key file. */
export interface KeyFile {
  readonly kind: KeyFileKind
  readonly bytes: Uint8Array
}

/** Builds of cardano-cli up to August 2026 misspell one word of the type. */
function typeOf({ role }: Format, legacy: boolean): string {
  return `${role}_bls12-381-BLS-Signature-${legacy ? 'Mininimal' : 'Minimal'}-Signature-Size`
}

/** No message quotes the file, which may hold a secret. */
function refuse(reason: string): never {
  throw new QuorateError('bad-key-file', reason)
}

/** A text envelope as cardano-cli writes it. `legacyType` gives the type as its builds to August 2026 spell it. */
export function encodeKeyFile(
  { kind, bytes }: KeyFile,
  { legacyType = false }: { readonly legacyType?: boolean } = {},
): string {
  const format =
    formats.find((format) => format.kind === kind) ?? refuse(`there is no key file of kind ${kind}`)
  if (bytes.length !== format.length)
    refuse(`a ${format.noun} has ${format.length} bytes, not ${bytes.length}`)
  const envelope = {
    type: typeOf(format, legacyType),
    description: `BLS12-381 ${format.noun}`,
    cborHex: hex.encode(encodeCbor(bytes)),
  }
  return `${JSON.stringify(envelope, null, 4)}\n`
}

function readBech32(text: string): KeyFile {
  const decoded = bech32.decodeUnsafe(text, false)
  const format = decoded && formats.find(({ bech32Prefix }) => bech32Prefix === decoded.prefix)
  const bytes = decoded && bech32.fromWordsUnsafe(decoded.words)
  if (format && bytes && bytes.length === format.length) return { kind: format.kind, bytes }
  return refuse('expected a bech32 key (bls_sk1... or bls_vk1...) of the right length, with a valid checksum')
}

function parseEnvelope(text: string): { readonly type?: unknown; readonly cborHex?: unknown } {
  try {
    return JSON.parse(text) ?? {}
  } catch {
    return refuse('not valid JSON; expected a text envelope as cardano-cli writes it, or a bech32 key')
  }
}

/** Reads a text envelope in either spelling, or a bech32 key. Throws `bad-key-file` without quoting it. */
export function decodeKeyFile(text: string): KeyFile {
  const trimmed = text.trim()
  if (/^bls_/i.test(trimmed)) return readBech32(trimmed)
  const { type, cborHex } = parseEnvelope(trimmed)
  const format =
    formats.find((format) => type === typeOf(format, false) || type === typeOf(format, true)) ??
    refuse(
      `"type" is not that of a BLS key or proof, such as ${formats.map((format) => typeOf(format, false))[0]}`,
    )
  if (typeof cborHex !== 'string' || !/^([0-9a-f]{2})+$/i.test(cborHex))
    refuse('"cborHex" is missing or is not hex')
  const read = decodeCbor(hex.decode(cborHex), 'bad-key-file', (cbor) => cbor.bytes(format.length), {
    lenient: true,
  })
  return read.ok
    ? { kind: format.kind, bytes: read.value }
    : refuse(`"cborHex" is not a ${format.noun}: ${read.detail}`)
}
