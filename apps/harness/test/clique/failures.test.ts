// Small reproductions of failures that were reported on real networks. Each must be told by its cause.
import { headerToJson, loadRules } from '@quorate/clique'
import { writeGenesis } from '@quorate/clique/genesis'
import { fromId, unwrap } from '@quorate/engine-api/basics'
import { expect, test } from 'vitest'
import {
  address,
  addresses,
  cliqueIn,
  extraData,
  forge,
  genesis,
  grow,
  key,
  rlp,
  rules,
  withItems,
} from './inputs.js'

const { A, B, C, D } = address
const short = await loadRules({ period: 5, epoch: 4 })
const chain = (signers, script, using = rules) => grow(genesis(signers, using), script, using)
const audit = (blocks, options = '--period 5') => cliqueIn({ chain: rlp(blocks) }, `audit chain ${options}`)
const diagnose = (left, right, options = '--period 5') =>
  cliqueIn({ left: rlp(left), right: rlp(right) }, `diagnose left right ${options}`)
const file = writeGenesis({ chainId: 7, period: 5, signers: addresses('AB'), client: 'geth' })

function expectSaid({ code, stdout, stderr }, exit, ...phrases) {
  for (const phrase of phrases) expect(stdout + stderr).toContain(phrase)
  expect(code).toBe(exit)
}

test('every sealer waits for the others (go-ethereum 18402)', async () => {
  const [left, right] = ['B A D', 'D B C'].map((end) => chain('ABCD', `B C D A C ${end}`))
  const result = await diagnose(left, right, '--period 5 --json')
  expect(result.code).toBe(1)
  expect(result.json()).toMatchObject({
    deadlock: true,
    forkPoint: { number: 5, hash: left[5].header.hash },
    heads: [
      {
        totalDifficulty: '13',
        maySeal: [B, C],
        mustWait: [
          { address: A, until: 10 },
          { address: D, until: 11 },
        ],
        rewindTo: 5,
      },
      { totalDifficulty: '13', maySeal: [A, D], sealers: [B, C] },
    ],
    keep: { name: 'right', hash: right.at(-1).header.hash, rule: 'longest-since-turn' },
  })
})

test('four signers split two and two, at equal weight and different heights (go-ethereum 24705)', async () => {
  const result = await diagnose(chain('ABCD', 'B C D A C D A C'), chain('ABCD', 'B C D A C B D'))
  expectSaid(
    result,
    1,
    'Equal weight. Each side has 2 sealers and needs 3. This is a deadlock',
    "Keep the head of right, block 7. geth's rule and EIP-3436 both pick the shorter branch.",
    'Rewind left to block 5.',
  )
})

test('one of five signers is down (IDChain 9)', async () => {
  const blocks = chain('ABCDE', `B C D E ${'A B C D '.repeat(3)}`)
  const result = await diagnose(blocks, blocks.slice(0, -1))
  expectSaid(
    result,
    0,
    '4 of 5 signers are active and 3 are needed; a 2-2 split stops the chain',
    'right is behind, at block 15',
  )
  expect(result.stdout).toMatch(new RegExp(`${address.E} +4\n`))
})

test('with a short period four nodes fork into pairs (go-ethereum 21191)', async () => {
  const fast = await loadRules({ period: 2 })
  const [left, right] = ['B A', 'C D'].map((script) => chain('ABCD', script, fast))
  expectSaid(
    await diagnose(left, right, '--period 2'),
    1,
    `block 1, ${left[1].header.hash}, sealed by ${B}`,
    `block 1, ${right[1].header.hash}, sealed by ${C}`,
    '2 of 2 (100%) since the fork',
    'this is no deadlock',
    'out-of-turn delay is up to 1.5 s here, near or above the period of 2 s',
  )
})

test('recent signers are forgotten at a checkpoint (go-ethereum 17849)', async () => {
  const blocks = chain('ABC', 'B C A B', short)
  const vanity = new Uint8Array(97)
  vanity.set(fromId('0xd88301080e846765746888676f312e31302e33856c696e7578'))
  expectSaid(
    await audit([...blocks, forge(blocks[4], 'B', { extraData: vanity }, short)], '--period 5 --epoch 4'),
    1,
    `${B} sealed block 4 and may not seal again before block 6`,
    'follows checkpoint 4, which fits the fault in geth 1.8.14 and 1.8.15',
    'Its vanity names geth 1.8.14',
  )
})

test('a client misses the first added signer (ethereumjs 1100)', async () => {
  const blocks = chain('A', 'A A+B')
  const result = await audit([...blocks, forge(blocks[2], 'B', { difficulty: 1n })])
  expectSaid(
    result,
    1,
    'difficulty: expected 2, got 1',
    `[${A}, ${B}], and the sealer ${B} has index 1`,
    '3 mod 2 is 1',
    `block 2 added ${B}, on the votes of ${A} in block 2`,
  )
})

test('a genesis has too short an extraData (go-ethereum 20710)', async () => {
  const result = await cliqueIn({ file: { ...file, extraData: '0x00' } }, 'genesis file')
  expectSaid(
    result,
    1,
    'extraData has 1 byte; it needs 32 + 20 per signer + 65',
    `0x${'0'.repeat(64)}<each signer's 40 hex digits>${'0'.repeat(130)}`,
  )
})

test('the only signer votes itself out (go-ethereum 17621)', async () => {
  const blocks = chain('A', 'A A-A')
  const cause = 'Block 2 removed the last signer, so no block can follow. Rewind to 1.'
  expectSaid(await audit(blocks), 0, cause)
  expectSaid(await diagnose(blocks, blocks), 1, cause)
})

test('two hosts have different periods (go-ethereum 29093)', async () => {
  const result = await audit(chain('A', 'A'), '--period 6')
  expectSaid(
    result,
    1,
    'Blocks are 5 s apart here, but the configuration asks for 6 s. The genesis hash does not cover the period',
  )
})

test("Besu is given geth's keys (besu 829)", async () => {
  const result = await cliqueIn({ file }, 'genesis file --client besu')
  expectSaid(
    result,
    1,
    'Besu ignores `period` and `epoch`, and would run with period 15',
    'set `blockperiodseconds` and `epochlength`',
  )
})

test('blocks vote for the zero address, and cast void votes (pantheon 762)', async () => {
  const result = await audit(chain('ABC', 'B+Z C+A'))
  expectSaid(
    result,
    0,
    `Signer ${B} is voting to add the zero address. geth counts this (1 of 2 so far)`,
    `Block 2: ${C} cast a vote that changes nothing`,
  )
})

test('a source puts the sealer in the miner of a checkpoint (besu 5064)', async () => {
  const blocks = chain('A', 'A A A A', short)
  const json = blocks.map(({ header }) => headerToJson(header))
  const result = await cliqueIn(
    { chain: json.with(4, { ...json[4], miner: A }) },
    'audit chain --period 5 --epoch 4',
  )
  expectSaid(
    result,
    1,
    'These fields do not hash to the stated hash; `miner` holds the sealer, so the source rewrote it',
  )
  const rewritten = [...blocks.slice(0, 4), withItems(blocks[4].header.bytes, { 2: fromId(A) })]
  expectSaid(
    await audit(rewritten, '--period 5 --epoch 4'),
    1,
    'checkpoint-beneficiary',
    '`miner` holds the sealer',
  )
})

test('a chain starts off a checkpoint (trinity 1785)', async () => {
  const blocks = chain('ABC', 'B C A B C A B C A', short).slice(6)
  expectSaid(
    await audit(blocks, '--period 5 --epoch 4'),
    2,
    'block 6 is not a checkpoint',
    'Start at block 4 or 8',
    'Recent sealers are unknown',
  )
  expectSaid(
    await audit(blocks, '--period 5 --epoch 4 --from 8'),
    0,
    'Valid: blocks 8 to 9',
    'Checkpoint 8 is taken on trust',
  )
})

test('a seal hash leaves out the base fee (Nethereum 689)', async () => {
  const start = genesis('A', rules, { baseFeePerGas: 8n })
  const { fields } = rules.seal(start, key.A).header
  const header = withItems(rules.sign({ ...fields, baseFeePerGas: undefined }, key.A), {
    15: fields.baseFeePerGas,
  })
  expect(unwrap(rules.decode(header)).sealer).not.toBe(A)
  expectSaid(
    await audit([start, header]),
    1,
    `With baseFeePerGas left out of the seal hash, the seal gives the signer ${A}`,
  )
})

test("a discarded proposal's vote stays in the tally (go-ethereum 27689)", async () => {
  const blocks = chain('ABC', 'B+D C A B')
  const { openVotes } = (await audit(blocks, '--period 5 --json')).json()
  expect(openVotes).toEqual([
    { address: D, authorize: true, votes: [{ signer: B, block: 1 }], needed: 1, lapsesAt: 30_000 },
  ])
  expectSaid(await audit(blocks), 0, 'clique_discard stops new ones, but these stay until they pass or lapse')
})

test('with period 0 blocks share a timestamp (go-ethereum 21184)', async () => {
  const result = await audit(chain('A', 'A A', await loadRules({ period: 0 })), '--period 0')
  expectSaid(result, 0, 'valid for geth; ethereumjs rejects it, and Besu cannot be set to period 0')
})

test("a checkpoint's list is compared address by address", async () => {
  const blocks = chain('ABC', 'B C A', short)
  const result = await audit(
    [...blocks, forge(blocks[3], 'B', { extraData: extraData(addresses('BAD')) }, short)],
    '--period 5 --epoch 4',
  )
  expectSaid(
    result,
    1,
    `Missing: [${C}]`,
    `Extra: [${D}]`,
    `out of ascending order: [${A}]`,
    'The epoch in use is 4',
  )
})
