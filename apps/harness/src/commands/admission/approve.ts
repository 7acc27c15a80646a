import { encodeApproval, verifyRequest } from '@quorate/admission/protocol'
import { openProtectedSigner, type ProtectedSigner } from '@quorate/admission/signer'
import { QuorateError } from '@quorate/engine-api/basics'
import { createFiles, fileError } from '../../cli/files.js'
import { loadDossier, loadSeed, type Options } from './inputs.js'
import { conclude } from './results.js'

function openSigner(
  seed: Uint8Array,
  journalPath: string,
  height: bigint,
  options: Options,
): ProtectedSigner {
  try {
    return openProtectedSigner(seed, journalPath, options)
  } catch (error) {
    const failure = fileError('open', journalPath, error)
    if (failure.code !== 'journal-locked') throw failure
    const advice = `Its node releases it once it is held at this height: quorate admission hold ${height}`
    throw new QuorateError(failure.code, `${failure.message}. ${advice}`)
  }
}

export async function approve(
  genesisPath: string,
  validatorsPath: string,
  requestPath: string,
  keyPath: string,
  journalPath: string,
  out: string,
  options: Options,
): Promise<void> {
  const dossier = loadDossier(genesisPath, validatorsPath, requestPath, options)
  const { request, state } = dossier
  // Before any password is asked for.
  const checked = verifyRequest(request, state.context, options)
  if (!checked.ok) return conclude(options, dossier, { refusal: checked })
  const seed = await loadSeed(keyPath, { ...options, purpose: 'consensus' })
  const signer = openSigner(seed, journalPath, state.context.height, options)
  try {
    const approval = signer.approve(request, state.context)
    if (!approval.ok) return conclude(options, dossier, { refusal: approval })
    createFiles([{ path: out, content: encodeApproval(approval.value) }])
    conclude(options, dossier, { result: `approved by ${signer.validator}`, files: [out] })
  } finally {
    signer.close()
  }
}
