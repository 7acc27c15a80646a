import {
  type Approval,
  assembleCertificate,
  decodeApproval,
  encodeCertificate,
  verifyApproval,
  verifyRequest,
} from '@quorate/admission/protocol'
import { type Id, invalid, type Refusal } from '@quorate/engine-api/basics'
import { createFiles } from '../../cli/files.js'
import { type Dossier, loadDossier, type Options, readSmallFile, usable } from './inputs.js'
import { conclude } from './results.js'

/** The approvals that count, and the first file that does not. A faulty request has no approvals at all. */
function review(
  { request, state }: Dossier,
  paths: readonly string[],
  options: Options,
): { approvals?: Approval[]; refusal?: Refusal } {
  const checked = verifyRequest(request, state.context, options)
  if (!checked.ok) return { refusal: checked }
  const approvals: Approval[] = []
  const pathOf = new Map<Id, string>()
  let refusal: Refusal | undefined
  for (const path of paths) {
    const approval = usable(decodeApproval(readSmallFile(path)), path)
    const earlier = pathOf.get(approval.voter)
    const verdict = verifyApproval(approval, request, state.context, options)
    if (!verdict.ok) refusal ??= invalid(verdict.code, `${path}: ${verdict.detail}`)
    else if (earlier)
      refusal ??= invalid('duplicate-voter', `${earlier} and ${path} are both by ${approval.voter}`)
    else {
      pathOf.set(approval.voter, path)
      approvals.push(approval)
    }
  }
  return { approvals, refusal }
}

export function inspect(
  genesisPath: string,
  validatorsPath: string,
  requestPath: string,
  paths: readonly string[],
  options: Options,
): void {
  const dossier = loadDossier(genesisPath, validatorsPath, requestPath, options)
  conclude(options, dossier, { result: 'the request is valid', ...review(dossier, paths, options) })
}

export function assemble(
  genesisPath: string,
  validatorsPath: string,
  requestPath: string,
  out: string,
  paths: readonly string[],
  options: Options,
): void {
  const dossier = loadDossier(genesisPath, validatorsPath, requestPath, options)
  const { approvals, refusal } = review(dossier, paths, options)
  const certificate =
    refusal ?? assembleCertificate(dossier.request, approvals ?? [], dossier.state.context, options)
  if (certificate.ok) {
    createFiles([{ path: out, content: encodeCertificate(certificate.value) }])
    conclude(options, dossier, { result: 'authorized', approvals, files: [out] })
  } else conclude(options, dossier, { refusal: certificate, approvals })
}
