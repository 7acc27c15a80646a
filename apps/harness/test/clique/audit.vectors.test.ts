import { expect, test } from 'vitest'
import { readVector, vectorPath } from '../../../../test-support/vectors.js'
import { quorate } from '../quorate.js'

const chainFile = (name) => vectorPath(`clique/data/chains/${name}.rlp.gz`)
const genesis = (name) => ['--genesis', vectorPath(`clique/data/genesis/${name}.json`)]

test.each([
  ['long-53k', ['long-53k.part1', 'long-53k.part2'], ['--period', '5', '--epoch', '30000']],
  ['forks-6k', ['forks-6k', 'forks-6k.side'], genesis('forks-6k.geth')],
  [
    'period0-votes',
    ['period0-votes.side', 'period0-votes'],
    [...genesis('period0-votes.geth'), '--crypto', 'portable'],
  ],
  ['london-epoch10', ['london-epoch10'], ['--period', '1', '--epoch', '10']],
  ['goerli-0-7', ['goerli-0-7'], genesis('goerli.besu')],
  ['rinkeby-0-5', ['rinkeby-0-5'], genesis('rinkeby.geth')],
])('audit reaches the recorded head of %s', async (name, files, options) => {
  const { headNumber, headHash, totalDifficulty, outOfTurn, blocksBySigner, side } = readVector(
    `clique/data/chains/${name}.expected.json`,
  )
  const report = (await quorate(['clique', 'audit', ...files.map(chainFile), ...options, '--json'])).json()
  expect(report).toMatchObject({
    valid: true,
    headNumber,
    headHash,
    totalDifficulty: String(totalDifficulty),
    outOfTurn,
    sideBlocks: side?.headers ?? 0,
  })
  expect(Object.fromEntries(report.activity.map(({ address, blocks }) => [address, blocks]))).toEqual(
    blocksBySigner,
  )
})

test("snapshot prints geth's own", async () => {
  const result = await quorate([
    'clique',
    'snapshot',
    chainFile('forks-6k'),
    chainFile('forks-6k.side'),
    '--period',
    '5',
    '--at',
    '2866',
  ])
  expect(result.json()).toEqual(readVector('clique/data/chains/forks-6k.expected.json').snapshots[2866])
})
