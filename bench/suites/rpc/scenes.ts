// The networks that the node serves, and the calls to time on each.
import { randomBytes, randomInt } from 'node:crypto'
import { admission, signingKey } from '@quorate/admission'
import { loadRules } from '@quorate/clique'
import { type Crypto, digestId, type EngineFactory, present, toId, unwrap } from '@quorate/engine-api'
import { faSortition } from '@quorate/fa-sortition'
import { leios } from '@quorate/leios-committee'
import { loadNetwork } from '../../../apps/harness/src/network/load.js'
import { withSize } from '../../measure.js'
import { churningChain, sampleCertificate } from '../admission/inputs.js'
import { freshSigners, generateChain, period } from '../clique/chains.js'
import { makeHistory, storeHistory, writeNetwork } from '../network/history.js'
import { generatePools } from '../sortition/inputs.js'
import { type Calls, call } from './calls.js'

/** The calls to make on each back end. One with no cryptography is listed under a single one. */
type Plan = Partial<Record<Crypto, Calls>>

/** Writes a network and its chain into a new folder, at `scale` times the small size. */
export type Scene = (folder: string, scale: number) => Promise<Plan>

/** Ends each name with what is the case for all. */
function given(condition: string, calls: Calls): Calls {
  return Object.fromEntries(Object.entries(calls).map(([name, next]) => [`${name}, ${condition}`, next]))
}

function withoutParams(...methods: readonly string[]): Calls {
  return Object.fromEntries(methods.map((method) => [method, () => call(method)]))
}

function onBothBackEnds(calls: Calls, fastOnly: Calls): Plan {
  return { fast: { ...fastOnly, ...given('fast', calls) }, portable: given('portable', calls) }
}

const anyNode: Scene = async (folder, scale) => {
  const blocks = await makeHistory(folder, 1, 300 * scale)
  await storeHistory(folder, blocks)
  const engine = await admission.create((await loadNetwork(folder)).file.settings)
  const ids = blocks.slice(-20).flatMap((bytes) => {
    const wire = unwrap(engine.decode(bytes))
    return wire.kind === 'block' ? wire.block.payload.transactions.map(digestId) : []
  })
  const lookUp = (): object => call('quorate_transaction', { id: present(ids[randomInt(ids.length)]) })
  const body = (): string => toId(randomBytes(192))
  return {
    fast: {
      ...given(withSize('# blocks', blocks.length), {
        ...withoutParams('quorate_status', 'log_digest'),
        quorate_block: () => call('quorate_block', { height: randomInt(1, blocks.length) }),
        quorate_transaction: lookUp,
        quorate_submit: () => call('quorate_submit', { body: body() }),
        'GET /metrics': () => '/metrics',
        'GET /chain': () => '/chain',
      }),
      [withSize('a batch of # look-ups', 10 * scale)]: () => Array.from({ length: 10 * scale }, lookUp),
      [withSize('quorate_submitMany, # bodies', 100 * scale)]: () =>
        call('quorate_submitMany', { bodies: Array.from({ length: 100 * scale }, body) }),
    },
  }
}

const cliqueSigners: Scene = async (folder, scale) => {
  const signers = 100 * scale
  const rules = await loadRules({ period })
  const [genesis, ...blocks] = generateChain(rules, freshSigners(rules, signers), signers + 1000)
  const settings = { period, checkpoint: toId(present(genesis)) }
  await writeNetwork(folder, { engine: 'clique', settings, limits: { rollbackBlocks: 100 } })
  await storeHistory(folder, blocks)
  // These have a full window of recent sealers, and have left memory.
  const ofOldBlock = (method: string) => (): object =>
    call(method, [`0x${randomInt(signers, signers + 100).toString(16)}`])
  const size = withSize('# signers', signers)
  return onBothBackEnds(
    given(size, {
      'clique_getSnapshot of an old block': ofOldBlock('clique_getSnapshot'),
      'clique_getSigners of an old block': ofOldBlock('clique_getSigners'),
      'eth_getBlockByNumber of an old block': ofOldBlock('eth_getBlockByNumber'),
    }),
    given(size, withoutParams('clique_getSnapshot', 'clique_getSigners', 'clique_status')),
  )
}

const admissionSeats: Scene = async (folder, scale) => {
  const stakes = Array<bigint>(3 * scale).fill(1n)
  const { config, keys } = await admission.devnet({ seed: randomBytes(32), stakes, startMs: Date.now() })
  await writeNetwork(folder, { engine: 'admission', settings: config })
  const { context } = (await admission.create(config)).genesis.state
  const seated = keys.map(({ seed }) => signingKey(Buffer.from(seed, 'hex')))
  const offer = (): object =>
    call('quorate_offer', { message: toId(sampleCertificate(seated, context).bytes) })
  const size = `${stakes.length} seats`
  return onBothBackEnds(
    given(size, { 'quorate_offer of a new certificate': offer }),
    given(size, withoutParams('admission_status')),
  )
}

const admissionHandoffs: Scene = async (folder, scale) => {
  const count = 6 * scale
  const { settings, blocks, heightAfter } = await churningChain(count)
  await writeNetwork(folder, { engine: 'admission', settings })
  await storeHistory(folder, blocks)
  const page = call('admission_handoffs', { height: Number(heightAfter(count)) - 1 })
  return { fast: { [`admission_handoffs, a page of ${count}`]: () => page } }
}

/** These queries check no signature, so the keys are modelled. */
function praosPools(factory: Pick<EngineFactory, 'name' | 'devnet'>, ...methods: readonly string[]): Scene {
  return async (folder, scale) => {
    const stakes = generatePools(280 * scale).map(({ stake }) => stake)
    const wanted = { stakes, committeeSize: 90 * scale, startMs: Date.now(), publicSeed: true }
    const { config } = await factory.devnet({ ...wanted, seed: randomBytes(32), crypto: 'modelled' })
    await writeNetwork(folder, { engine: factory.name, settings: config })
    return { modelled: given(withSize('# pools', stakes.length), withoutParams(...methods)) }
  }
}

export const scenes: readonly Scene[] = [
  anyNode,
  cliqueSigners,
  admissionSeats,
  admissionHandoffs,
  praosPools(leios, 'praos_epoch', 'praos_pools', 'leios_committee'),
  praosPools(faSortition, 'sortition_committee'),
]
