import {
  type ChainState,
  encodeHistory,
  encodeRequest,
  type Genesis,
  type Request,
  readHistory,
  requestAdmission,
  requestRemoval,
  signingKey,
} from '@quorate/admission/protocol'
import { invalid, QuorateError, toId, type Verdict } from '@quorate/engine-api/basics'
import { createFiles } from '../../cli/files.js'
import { collectHandoffs } from './handoffs.js'
import { loadGenesis, loadSeed, type Options, sidecarOf, usable } from './inputs.js'
import { conclude, refuse } from './results.js'

type Target = [height: number, out: string, source: string | undefined, options: Options]

async function writeRequest(
  genesis: Genesis,
  [height, out, source, options]: Target,
  make: (state: ChainState) => Verdict<Request>,
): Promise<void> {
  const history = encodeHistory(genesis, BigInt(height), await collectHandoffs(source, genesis, height))
  const state = usable(readHistory(genesis, history, options), `the history from ${source}`)
  const request = make(state)
  if (!request.ok) return refuse(options, request)
  // The sidecar comes first, so that a request is never seen without it.
  const files = [
    { path: sidecarOf(out), content: history },
    { path: out, content: encodeRequest(request.value) },
  ]
  createFiles(files)
  const result = 'requested; send both files to the operators of the seated validators'
  conclude(
    options,
    { request: request.value, state },
    { result, approvals: [], files: files.map(({ path }) => path) },
  )
}

export async function askAdmission(
  genesisPath: string,
  validatorsPath: string,
  keyPath: string,
  ...target: Target
): Promise<void> {
  const [, , , options] = target
  const genesis = loadGenesis(genesisPath, validatorsPath)
  const key = signingKey(await loadSeed(keyPath, options), options)
  await writeRequest(genesis, target, ({ context }) => requestAdmission(key, context))
}

export async function askRemoval(
  genesisPath: string,
  validatorsPath: string,
  validator: string,
  ...target: Target
): Promise<void> {
  const [, digits] = /^(?:0x)?([\da-f]{64})$/.exec(validator.trim().toLowerCase()) ?? []
  if (!digits)
    throw new QuorateError('bad-validator', 'validator: expected an id or public key of 64 hex digits')
  const named = `0x${digits}`
  await writeRequest(loadGenesis(genesisPath, validatorsPath), target, ({ membership, context }) => {
    const member = membership.members.find(({ id, publicKey }) => id === named || toId(publicKey) === named)
    if (member) return requestRemoval(member.publicKey, context)
    return invalid('not-in-roster', `${named} is not in the roster at height ${context.height}`)
  })
}
