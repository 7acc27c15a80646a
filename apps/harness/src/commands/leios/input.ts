import { QuorateError, type Verdict } from '@quorate/engine-api/basics'
import { type Bls, decodeKeyFile, type KeyFile, type Signer } from '@quorate/leios-committee/rules'
import { readBytes, readText } from '../../cli/files.js'

const maxKeyFileBytes = 64 * 2 ** 10
/** Room for the votes of 65,536 seats, in hex. */
const maxFileBytes = 16 * 2 ** 20

function readEnvelope(path: string, text: string): unknown {
  try {
    return JSON.parse(text).cborHex
  } catch {
    // The parser's message would quote the file, which may be a signing key given by mistake.
    throw new QuorateError('bad-json', `${path} is not valid JSON`)
  }
}

function inKeyFile<V>(path: string, read: () => V): V {
  try {
    return read()
  } catch (error) {
    throw new QuorateError('bad-key-file', `${path}: ${(error as Error).message}`)
  }
}

export function readKeyFile(path: string): KeyFile {
  const text = readText(path, maxKeyFileBytes)
  return inKeyFile(path, () => decodeKeyFile(text))
}

/** Reads CBOR arrays from a file: binary, hex, or the `cborHex` of a text envelope. */
export function readCbor(path: string): Uint8Array {
  const bytes = readBytes(path, maxFileBytes)
  // An array begins with a byte from 0x80 to 0x9f, and UTF-8 text never does.
  if ((bytes[0] ?? 0) >> 5 === 4) return bytes
  const text = new TextDecoder().decode(bytes).trim()
  const spelled = text.startsWith('{') ? readEnvelope(path, text) : text
  const digits = typeof spelled === 'string' ? spelled.replace(/(?<!\S)0x|\s+/gi, '') : ''
  if (digits !== '' && digits.length % 2 === 0 && !/[^0-9a-f]/i.test(digits))
    return Buffer.from(digits, 'hex')
  const fault =
    text === ''
      ? 'is empty'
      : 'is not CBOR: expected binary, or UTF-8 text with pairs of hex digits or an envelope'
  throw new QuorateError('not-cbor', `${path} ${fault}`)
}

/** What was decoded from a file, or an error that says where it is not `what` was expected. */
export function decoded<V>(path: string, what: string, verdict: Verdict<V>): V {
  if (verdict.ok) return verdict.value
  throw new QuorateError(verdict.code, `${path} is not ${what}: ${verdict.detail}`)
}

/** The signer of a key file, which must be a signing key. */
export function signerOf(bls: Bls, path: string, { kind, bytes }: KeyFile): Signer {
  if (kind !== 'signing-key')
    throw new QuorateError('bad-key-file', `${path} holds a ${kind}, not a signing key`)
  return inKeyFile(path, () => bls.signer(bytes))
}
