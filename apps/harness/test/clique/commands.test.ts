import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { loadRules, snapshotToJson } from '@quorate/clique'
import { readGenesis } from '@quorate/clique/genesis'
import { unwrap } from '@quorate/engine-api/basics'
import { expect, test } from 'vitest'
import { quorate, scratch } from '../quorate.js'
import { address, addresses, cliqueIn, forge, genesis, grow, rlp, rules } from './inputs.js'

const { A, B, C, D } = address
const chain = grow(genesis('ABC'), 'B+D A+D D B-C C')

test('audit reports the head, the history and the work of each signer', async () => {
  const result = await cliqueIn({}, 'audit - --period 5 --json', { input: rlp(chain) })
  expect(result.code).toBe(0)
  expect(result.json()).toMatchObject({
    valid: true,
    headNumber: 5,
    headHash: chain[5].header.hash,
    totalDifficulty: '8',
    signers: addresses('ABCD'),
    outOfTurn: 3,
    signerHistory: [
      {
        number: 2,
        address: D,
        added: true,
        votes: [
          { signer: B, block: 1 },
          { signer: A, block: 2 },
        ],
      },
    ],
    openVotes: [{ address: C, authorize: false, needed: 2, lapsesAt: 30_000 }],
    activity: [
      { address: A, blocks: 1, inTurn: 0, missedTurns: 1, lastBlock: 2 },
      { address: B, blocks: 2, inTurn: 1, missedTurns: 1, lastBlock: 4 },
      { address: C, blocks: 1, inTurn: 0, missedTurns: 1, lastBlock: 5 },
      { address: D, blocks: 1, inTurn: 1, missedTurns: 0, lastBlock: 3 },
    ],
  })
})

test('audit gives the first bad header with expected and actual values, and its gas rules can be switched off', async () => {
  const files = { chain: rlp([...chain, forge(chain[5], 'A', { gasUsed: 30_000_001n })]) }
  const result = await cliqueIn(files, 'audit chain --period 5 --json')
  expect(result.code).toBe(1)
  expect(result.json()).toMatchObject({
    valid: false,
    headNumber: 5,
    error: {
      number: 6,
      code: 'gas-used-above-limit',
      expected: 'at most 30000000',
      actual: '30000001',
      detail: expect.stringContaining('--no-gas-rules'),
    },
  })
  expect((await cliqueIn(files, 'audit chain --period 5 --no-gas-rules')).code).toBe(0)
})

test('worker threads give the report of one thread, up to the same bad header', async () => {
  const long = grow(genesis('ABC'), 'B C A '.repeat(1200))
  const files = { chain: rlp(long.with(3500, forge(long[3499], 'D'))) }
  const [one, two] = await Promise.all(
    [1, 2].map((threads) => cliqueIn(files, `audit chain --period 5 --threads ${threads} --json`)),
  )
  expect(two.json()).toEqual(one.json())
  expect(two.json()).toMatchObject({ headNumber: 3499, error: { code: 'unauthorized-signer', actual: D } })
})

test('snapshot gives the state after a block of the heaviest branch', async () => {
  const files = { chain: rlp([...chain.slice(0, 2), grow(chain[1], 'C')[1], ...chain.slice(2)]) }
  expect((await cliqueIn(files, 'snapshot chain --period 5 --at 2')).json()).toEqual(
    snapshotToJson(rules.config, chain[2]),
  )
  expect(await cliqueIn(files, 'snapshot chain --period 5 --at 6')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('runs from 0 to 5'),
  })
})

test('diagnose sees no deadlock in a tie that a sealer can break, and refuses chains of two networks', async () => {
  const [left, right] = ['A B C', 'D E A'].map((script) => rlp(grow(genesis('ABCDE'), script)))
  expect((await cliqueIn({ left, right }, 'diagnose left right --period 5 --json')).json()).toMatchObject({
    forked: true,
    deadlock: false,
    keep: { rule: 'longest-since-turn' },
  })
  expect(await cliqueIn({ left, right: rlp(chain) }, 'diagnose left right --period 5')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('same genesis'),
  })
})

test('genesis writes a file that stands in for block 0, tells another chain apart, and is never overwritten', async () => {
  const out = join(scratch(), 'genesis.json')
  const write = [
    'clique',
    'genesis',
    '--chain-id',
    '9',
    '--period',
    '5',
    '--signer',
    `${B},${A}`,
    '--fund',
    `${A}=${10n ** 24n}`,
    '--out',
    out,
    '--json',
  ]
  const { hash } = (await quorate(write)).json()
  expect((await quorate(write)).code).toBe(2)
  const file = readGenesis(JSON.parse(readFileSync(out, 'utf8')))
  const london = await loadRules(file.rules)
  const blocks = grow(unwrap(london.start((await file.header()).bytes)), 'B A', london)
  expect(
    (await cliqueIn({ chain: rlp(blocks.slice(1)) }, `audit chain --genesis ${out} --json`)).json(),
  ).toMatchObject({ valid: true, startHash: hash, headNumber: 2 })
  expect(
    (await cliqueIn({ chain: rlp(chain) }, `audit chain --genesis ${out} --json`)).json().error,
  ).toMatchObject({ number: 0, code: 'genesis-mismatch' })
  const unquoted = `\ufeff${readFileSync(out, 'utf8')
    .replace('"0xd3c21bcecceda1000000"', 10n ** 24n)
    .replaceAll('\n', '\r\n')}`
  expect((await cliqueIn({ unquoted }, 'genesis unquoted --client both --json')).json()).toMatchObject({
    valid: true,
    hash,
  })
})

test.each([
  ['audit nowhere --period 5', 'cannot read nowhere: no such file'],
  ['audit broken --client besu', 'it needs --genesis'],
  ['genesis broken', "broken: not valid JSON: Quoted object key expected but got '}' on line 3"],
])('%s is refused in one line', async (words, message) => {
  const { code, stdout, stderr } = await cliqueIn({ broken: '{\n"config": {},\n}' }, words)
  expect([code, stdout, stderr.trim().split('\n')]).toEqual([2, '', [expect.stringContaining(message)]])
})
