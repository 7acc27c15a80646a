import { type Certificate, decodeCertificate, verifyCertificate } from '@quorate/admission/protocol'
import { invalid, type Verdict } from '@quorate/engine-api/basics'
import { type Dossier, loadDossier, type Options, readSmallFile } from './inputs.js'
import { conclude } from './results.js'

/** The certificate in a file, if it authorizes the dossier's request. */
export function checkCertificate(
  { request, state }: Dossier,
  path: string,
  options: Options,
): Verdict<Certificate> {
  const certificate = decodeCertificate(readSmallFile(path))
  if (!certificate.ok) return invalid(certificate.code, `${path}: ${certificate.detail}`)
  const { id } = certificate.value.request
  if (id !== request.id) return invalid('other-request', `${path} is a certificate of the request ${id}`)
  const weight = verifyCertificate(certificate.value, state.context, options)
  return weight.ok ? certificate : weight
}

export function verify(
  genesisPath: string,
  validatorsPath: string,
  requestPath: string,
  path: string,
  options: Options,
): void {
  const dossier = loadDossier(genesisPath, validatorsPath, requestPath, options)
  const certificate = checkCertificate(dossier, path, options)
  const outcome = certificate.ok
    ? { result: 'authorized', approvals: certificate.value.approvals }
    : { refusal: certificate }
  conclude(options, dossier, outcome)
}
