import { randomBytes } from 'node:crypto'
import { sealVault, signingKey, type VaultPurpose, validatorId } from '@quorate/admission/protocol'
import { createFiles } from '../../cli/files.js'
import { printResult } from '../../cli/output.js'
import { loadSeed, type Options } from './inputs.js'

/** Writes a raw seed, or with a purpose a vault. */
async function writeKey(
  seed: Uint8Array,
  out: string,
  purpose: VaultPurpose | undefined,
  options: Options,
): Promise<void> {
  let content = seed
  if (purpose) {
    const { readPassword } = await import('../../cli/password.js')
    content = await sealVault(seed, await readPassword(`New password of ${out}`, { confirm: true }), purpose)
  }
  createFiles([{ path: out, content, secret: true }])
  const key = signingKey(seed).publicKey
  const [validator, publicKey] = [validatorId(key), Buffer.from(key).toString('hex')]
  printResult(options, { validator, publicKey, files: [out] }, () => [
    `validator: ${validator}`,
    `public key: ${publicKey}`,
    `wrote: ${out}`,
  ])
}

export function keygen(out: string, options: Options & { readonly vault?: boolean }): Promise<void> {
  return writeKey(randomBytes(32), out, options.vault ? 'consensus' : undefined, options)
}

export async function vault(
  keyPath: string,
  out: string,
  options: Options & { readonly purpose: VaultPurpose },
): Promise<void> {
  await writeKey(await loadSeed(keyPath), out, options.purpose, options)
}
