import { genesisMPTStateRoot } from '@ethereumjs/mpt'
import { loadRules } from '@quorate/clique'
import { readGenesis, writeGenesis } from '@quorate/clique/genesis'
import { toId, unwrap } from '@quorate/engine-api/basics'
import { getAddress } from 'viem/utils'
import { expect, test } from 'vitest'
import { address, addresses, extraData, genesis, key, names } from './chains.js'

const plan = { chainId: 7, period: 5, signers: addresses('BA'), timestamp: 1_000_000 }
const file = writeGenesis(plan)
const configured = (config) => ({ ...file, config: { ...file.config, ...config } })
const codes = (json, client) =>
  readGenesis(json, client).findings.map(({ severity, code }) => `${severity} ${code}`)

test.each(['geth', 'besu'])('a written genesis is faultless for %s, and starts a chain', async (client) => {
  const read = readGenesis(file, client)
  expect([read.findings, read.rules.period, names(read.signers)]).toEqual([[], 5, 'AB'])
  const rules = await loadRules(read.rules)
  const start = unwrap(rules.start((await read.header()).bytes))
  expect(start.header.hash).toBe(genesis('AB', rules).header.hash)
  expect(rules.seal(start, key.B).header.fields.baseFeePerGas).toBe(875_000_000n)
})

test('the state root covers balances, nonces, code and storage, as ethereumjs has it', async () => {
  const slot = (byte) => `0x${byte.padStart(64, '0')}`
  const alloc = {
    [address.A.slice(2).toUpperCase()]: { balance: '1000000000000000000000000' },
    [address.B]: {
      balance: '0x0',
      nonce: '0x2',
      code: '0x6001',
      storage: { '0x01': '0x00ff', [slot('2')]: slot('0'), [slot('3')]: slot('7') },
    },
  }
  const theirs = await genesisMPTStateRoot({
    [address.A]: '0xd3c21bcecceda1000000',
    [address.B]: [
      '0x00',
      '0x6001',
      [
        [slot('1'), '0xff'],
        [slot('3'), '0x07'],
      ],
      '0x02',
    ],
  })
  expect((await readGenesis({ ...file, alloc }).header()).stateRoot).toBe(toId(theirs))
})

test('keys may have any letter case, and quantities either base', async () => {
  const { extraData, gasLimit, ...rest } = file
  const respelled = { ...rest, extradata: extraData, GASLIMIT: Number(gasLimit), difficulty: '1' }
  expect(await readGenesis(respelled).header()).toEqual(await readGenesis(file).header())
})

test("each client has its own defaults, and Besu's transitions are read", () => {
  expect(readGenesis(configured({ clique: { epoch: 0 } })).rules).toMatchObject({ period: 0, epoch: 30_000 })
  const besu = configured({
    clique: { epochlength: 9 },
    transitions: { clique: [{ block: 3, blockperiodseconds: 2 }, { block: 4 }] },
  })
  expect(readGenesis(besu).rules).toMatchObject({
    period: 15,
    epoch: 9,
    periodChanges: [{ block: 3, period: 2 }],
  })
})

test.each([
  ['error short-extra-data', { ...file, extraData: address.A }],
  ['error partial-signer', { ...file, extraData: `${file.extraData}00` }],
  ['error no-signers', { ...file, extraData: toId(extraData([])) }],
  ['warning zero-signer', { ...file, extraData: toId(extraData(addresses('ZAB'))) }],
  ['warning unsorted-signers', { ...file, extraData: toId(extraData(addresses('BA'))) }],
  ['error clients-disagree', configured({ clique: { period: 5, blockperiodseconds: 6 } })],
  ['warning one-client-keys', configured({ clique: { period: 5 } })],
  ['warning default-timing', configured({ clique: {} })],
  ['warning zero-period', configured({ clique: { period: 0 } })],
  ['error zero-period', configured({ clique: { blockperiodseconds: 0 } })],
  ['warning fork-order', configured({ berlinBlock: undefined })],
  ['error unsupported-fork', configured({ shanghaiTime: 0 })],
  ['warning unsupported-fork', configured({ cancunTime: 2_000_000 })],
  ['error merged-at-genesis', configured({ terminalTotalDifficulty: 0 })],
  ['error non-zero-number', { ...file, number: 1 }],
  ['error bad-gas-limit', { ...file, gasLimit: 4999 }],
  ['error missing-alloc', { ...file, alloc: undefined }],
  ['warning missing-chain-id', configured({ chainId: undefined })],
])('a check finds %s', (finding, json) => {
  expect(codes(json)).toContain(finding)
})

test('a bare address as extraData gets the right value printed', () => {
  expect(readGenesis({ ...file, extraData: address.A }).findings[0].message).toContain(
    toId(extraData([address.A])),
  )
})

test.each([
  ['the genesis: expected an object', []],
  ['config.clique: is missing', configured({ clique: undefined })],
  ['config.clique.period: expected a whole number', configured({ clique: { period: '5s' } })],
  ['gasLimit: is missing', { ...file, gasLimit: undefined }],
  ['extraData: has an odd number', { ...file, extraData: '0x0' }],
  ['is given twice', { ...file, extradata: '0x' }],
  [
    'is given twice',
    { ...file, alloc: { [address.A]: { balance: 1 }, [address.A.slice(2)]: { balance: 2 } } },
  ],
  ['balance: expected a whole number', { ...file, alloc: { [address.A]: { balance: 1e21 } } }],
  ['alloc.0x12: expected an address', { ...file, alloc: { '0x12': { balance: 1 } } }],
])('an unreadable genesis is refused with "%s"', (message, json) => {
  expect(() => readGenesis(json)).toThrow(
    expect.objectContaining({ code: 'bad-genesis', message: expect.stringContaining(message) }),
  )
})

test("an address in mixed case must pass EIP-55's checksum", () => {
  const spelled = getAddress(address.A)
  expect(readGenesis(writeGenesis({ ...plan, signers: [spelled] })).signers).toEqual([address.A])
  const mistyped = spelled.replace(/[A-F]/, (letter) => letter.toLowerCase())
  expect(() => writeGenesis({ ...plan, signers: [mistyped] })).toThrow(
    expect.objectContaining({ code: 'bad-checksum' }),
  )
})

test.each([
  ['no-signers', { signers: [] }],
  ['zero-period', { period: 0, client: 'besu' }],
])('a genesis with the error %s is not written', (code, changes) => {
  expect(() => writeGenesis({ ...plan, ...changes })).toThrow(expect.objectContaining({ code }))
})
