import { decodeHandoff, encodeCertificate, followHandoff } from '@quorate/admission/protocol'
import { invalid, present, QuorateError, toId } from '@quorate/engine-api/basics'
import { callNode } from '../../node/rpc/client.js'
import { fetchHandoffs } from './handoffs.js'
import { type Dossier, loadDossier, type Options, usable } from './inputs.js'
import { chainStatus, poll } from './node.js'
import { conclude, type Outcome } from './results.js'
import { checkCertificate } from './verify.js'

/** Once a certificate has reached the held nodes, its block takes a few rounds at most. */
const waitMs = 300_000

/** What the final block at the request's height did, by its handoff rather than by the node's word. */
async function fate({ request, state }: Dossier, address: string, options: Options): Promise<Outcome> {
  const height = Number(request.intent.height)
  const { handoffs } = await fetchHandoffs(address, { height, after: height - 1 })
  const handoff = usable(decodeHandoff(present(handoffs[0])), address)
  const { context } = usable(followHandoff(state, handoff, options), address)
  if (handoff.header.height !== request.intent.height) {
    throw new QuorateError(
      'bad-answer',
      `${address} answered with block ${handoff.header.height}, not ${height}`,
    )
  }
  if (context.roster.has(request.subject) === (request.kind === 'admission')) {
    const next =
      request.kind === 'admission'
        ? 'the newcomer takes a free seat once its node has caught up'
        : 'its place is free'
    return { included: true, result: `included in block ${height}; ${next}` }
  }
  const advice = 'Agree on a later height, hold more than a third of the power there, and make a new request'
  return { refusal: invalid('height-missed', `block ${height} is final without this certificate. ${advice}`) }
}

async function deliver(
  dossier: Dossier,
  bytes: Uint8Array,
  address: string,
  options: Options & { wait?: boolean },
): Promise<Outcome> {
  const { genesis, height } = dossier.request.intent
  const { genesis: theirs } = await chainStatus(address)
  if (theirs !== genesis)
    throw new QuorateError('wrong-genesis', `${address} is on the genesis ${theirs}, not ${genesis}`)
  try {
    await callNode(address, 'quorate_offer', { message: toId(bytes) })
  } catch (error) {
    const { code, message } = error as QuorateError
    if (code === 'height-passed') return fate(dossier, address, options)
    throw code === 'future-height'
      ? new QuorateError(code, `${address} has not caught up: ${message}`)
      : error
  }
  if (!options.wait) return { result: `submitted to ${address}` }
  await poll(`block ${height} is final`, waitMs, async () => (await chainStatus(address)).height >= height)
  return fate(dossier, address, options)
}

export async function submit(
  genesisPath: string,
  validatorsPath: string,
  requestPath: string,
  path: string,
  address: string,
  options: Options & { readonly wait?: boolean },
): Promise<void> {
  const dossier = loadDossier(genesisPath, validatorsPath, requestPath, options)
  const certificate = checkCertificate(dossier, path, options)
  if (!certificate.ok) return conclude(options, dossier, { refusal: certificate })
  conclude(options, dossier, await deliver(dossier, encodeCertificate(certificate.value), address, options))
}
