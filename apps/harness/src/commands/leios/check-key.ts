import { equalBytes, QuorateError } from '@quorate/engine-api/basics'
import {
  type Bls,
  cardanoHash,
  decodePoolRegistration,
  loadBls,
  verifyKey,
} from '@quorate/leios-committee/rules'
import { printResult } from '../../cli/output.js'
import { decoded, readCbor, readKeyFile, signerOf } from './input.js'
import type { RuleOptions } from './options.js'
import { labelled, printRefusal, toHex } from './output.js'

/** A public key or a proof, and the file that gave it. */
interface Source {
  readonly path: string
  readonly bytes: Uint8Array
}

interface Sources {
  readonly keys: Source[]
  readonly proofs: Source[]
}

function readSources(bls: Bls, paths: readonly string[]): Sources {
  const sources: Sources = { keys: [], proofs: [] }
  for (const path of paths) {
    const file = readKeyFile(path)
    const bytes = file.kind === 'signing-key' ? signerOf(bls, path, file).publicKey : file.bytes
    sources[file.kind === 'possession-proof' ? 'proofs' : 'keys'].push({ path, bytes })
  }
  return sources
}

export async function checkKey(
  paths: readonly string[],
  options: RuleOptions & { readonly registration?: string },
): Promise<void> {
  const { registration: path, profile } = options
  const bls = await loadBls(options.crypto)
  const { keys, proofs } = readSources(bls, paths)
  let poolId: string | undefined
  if (path !== undefined) {
    const { operator, blsKey } = decoded(path, 'a pool registration', decodePoolRegistration(readCbor(path)))
    poolId = toHex(operator)
    if (!blsKey)
      return printRefusal(options, { code: 'no-key', detail: `${path} registers no voting key` }, { poolId })
    keys.push({ path, bytes: blsKey.publicKey })
    proofs.push({ path, bytes: blsKey.proof })
  }
  const [key] = keys
  if (key === undefined || keys.length + proofs.length < 2) {
    throw new QuorateError(
      'nothing-to-check',
      'give a key with its proof or with its signing key, or --registration',
    )
  }

  const fields = { profile, poolId, publicKey: toHex(key.bytes), keyHash: toHex(cardanoHash(key.bytes)) }
  const stranger = keys.find(({ bytes }) => !equalBytes(bytes, key.bytes))
  if (stranger) {
    return printRefusal(
      options,
      { code: 'key-mismatch', detail: `${key.path} and ${stranger.path} hold different keys` },
      fields,
    )
  }
  for (const proof of proofs) {
    const verdict = verifyKey(bls, { publicKey: key.bytes, proof: proof.bytes }, profile)
    if (!verdict.ok) return printRefusal(options, verdict, fields)
  }
  const proofChecked = proofs.length > 0
  printResult(options, { valid: true, proofChecked, ...fields }, () => [
    proofChecked
      ? `valid: the proof of possession holds under profile ${profile}`
      : 'valid: the keys match; no proof was given',
    ...labelled({ Pool: poolId, 'Key hash': fields.keyHash }),
  ])
}
