import {
  decodeApproval,
  decodeCertificate,
  decodeGenesis,
  decodeRequest,
  readHistory,
  readSeed,
  signingKey,
  validatorId,
  verifyApproval,
  verifyCertificate,
  verifyRequest,
} from '@quorate/admission'
import { openProtectedSigner } from '@quorate/admission/signer'
import { unwrap } from '@quorate/engine-api'
import { decodeKeyFile, loadBls, proveKey } from '@quorate/leios-committee/rules'
import { expect, onTestFinished, test } from 'vitest'
import { openScenario } from '../../src/scenario/read.js'
import { openSample, sampleBytes, sampleJson, samplePath } from './samples.js'

const admissionFile = (name) => sampleBytes('v1/admission', name)
const { identity, signer, blocks } = sampleJson('v1/admission/expected.json')
const candidate = '0xea7e4793734463de1184396007a15acf5a4bec0663667361494085fdde144de0'
const newcomer = '0x1061092af4fabb30fe13b12653eead3f1bb51ffd0237f8b0211796c6d00faee0'

function provenContext() {
  const genesis = decodeGenesis(admissionFile('genesis.bin'), admissionFile('validators.bin'))
  return unwrap(readHistory(genesis, admissionFile('admission-request.bin.handoffs'))).context
}

test.each([
  ['consensus', signer],
  ['wallet', candidate],
])('a %s vault opens to the same key', async (purpose, id) => {
  const password = async () => Buffer.from('test-only password')
  const seed = await readSeed(admissionFile(`${purpose}.vault`), password, { purpose })
  expect(validatorId(signingKey(seed).publicKey)).toBe(id)
})

test('the genesis files and a history with every kind of change prove the same committee', () => {
  expect(provenContext()).toMatchObject({
    genesis: identity.genesis,
    height: 6n,
    parent: blocks.at(-1).id,
    committee: {
      seats: [
        { id: signer, weight: 20n },
        { id: newcomer, weight: 1n },
      ],
    },
  })
})

test.each([
  ['admission', candidate],
  ['removal', newcomer],
])('the request, approval and certificate of one %s verify', async (kind, subject) => {
  const context = provenContext()
  const request = unwrap(decodeRequest(admissionFile(`${kind}-request.bin`)))
  const approval = unwrap(decodeApproval(admissionFile(`${kind}-approval.bin`)))
  const certificate = unwrap(decodeCertificate(admissionFile(`${kind}-certificate.bin`)))
  expect(unwrap(verifyRequest(request, context))).toMatchObject({ kind, subject })
  expect(unwrap(verifyApproval(approval, request, context)).id).toBe(signer)
  expect([certificate.request.id, unwrap(verifyCertificate(certificate, context))]).toEqual([request.id, 20n])
})

test.each([
  ['votes', (key) => key.startsWith('duty/')],
  ['lock', (key) => key === 'saved/lock'],
])(
  'by its %s alone, the journal lets its key approve at the held height and not below',
  async (_part, kept) => {
    const { journal, setup } = await openSample('v1/admission')
    await journal.append(
      new Map([...journal.records.keys()].filter((key) => !kept(key)).map((key) => [key, null])),
    )
    journal.release()
    const operator = openProtectedSigner(admissionFile('validator-0.seed'), setup.paths.journal)
    onTestFinished(() => operator.close())
    const context = provenContext()
    const request = unwrap(decodeRequest(admissionFile('admission-request.bin')))
    expect(operator.approve(request, context)).toEqual(
      decodeApproval(admissionFile('admission-approval.bin')),
    )
    expect(operator.approve(request, { ...context, height: 4n })).toMatchObject({ code: 'stale-height' })
  },
)

test('a Leios signing key gives its verification key and its proof', async () => {
  const [secret, verification, proof] = ['skey', 'vkey', 'pop'].map((extension) =>
    decodeKeyFile(new TextDecoder().decode(sampleBytes(`v1/leios/pool.${extension}`))),
  )
  expect([secret.kind, verification.kind, proof.kind]).toEqual([
    'signing-key',
    'verification-key',
    'possession-proof',
  ])
  expect(proveKey((await loadBls()).signer(secret.bytes))).toEqual({
    publicKey: verification.bytes,
    proof: proof.bytes,
  })
})

test('a scenario with every key and every step opens', () => {
  const { steps, engines, ...shape } = openScenario(samplePath('v1/scenario.yaml')).scenario
  expect(shape).toMatchObject({ engine: 'clique', seed: 7, stakes: [4, 3, 2, '1', 0], duration: '10m' })
  expect([...steps, ...engines.clique.steps].map((step) => step.do).join(' ')).toBe(
    'load join link partition cut heal skew crash restart ambush stake twin silence withhold delay corrupt replay command',
  )
})
