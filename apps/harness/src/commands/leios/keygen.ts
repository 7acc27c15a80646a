import { randomBytes } from 'node:crypto'
import {
  cardanoHash,
  deriveSecretKey,
  encodeKeyFile,
  loadBls,
  proveKey,
} from '@quorate/leios-committee/rules'
import { createFiles } from '../../cli/files.js'
import { printResult } from '../../cli/output.js'
import type { RuleOptions } from './options.js'
import { labelled, toHex } from './output.js'

export async function keygen(
  name: string,
  options: RuleOptions & { readonly legacyType?: boolean },
): Promise<void> {
  const { profile, crypto } = options
  // Every back end signs a real key with the portable code, so the fast one would only take time to load.
  const bls = await loadBls(crypto ?? 'portable')
  const secretKey = deriveSecretKey(randomBytes(32))
  const { publicKey, proof } = proveKey(bls.signer(secretKey), profile)
  const files = { signingKey: `${name}.skey`, verificationKey: `${name}.vkey`, proof: `${name}.pop` }
  createFiles([
    {
      path: files.signingKey,
      content: encodeKeyFile({ kind: 'signing-key', bytes: secretKey }, options),
      secret: true,
    },
    {
      path: files.verificationKey,
      content: encodeKeyFile({ kind: 'verification-key', bytes: publicKey }, options),
    },
    { path: files.proof, content: encodeKeyFile({ kind: 'possession-proof', bytes: proof }, options) },
  ])
  const result = {
    files,
    profile,
    publicKey: toHex(publicKey),
    proof: toHex(proof),
    keyHash: toHex(cardanoHash(publicKey)),
  }
  printResult(options, result, () =>
    labelled({
      'Signing key': `${files.signingKey} (keep it secret)`,
      'Verification key': files.verificationKey,
      'Proof of possession': `${files.proof} (profile ${profile})`,
      'Key hash': result.keyHash,
    }),
  )
}
