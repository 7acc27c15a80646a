import { chooseHead, loadRules } from '@quorate/clique'
import { Auditor, diagnose } from '@quorate/clique/audit'
import { describe, expect, test } from 'vitest'
import { codeOf, extraData, forge, genesis, grow, head, key, names, rules } from './chains.js'

const start = genesis('ABC')
const headers = (chain) => chain.slice(1).map(({ header }) => header.bytes)

async function audit(blocks, options = {}) {
  const auditor = await Auditor.start(start.header.bytes, { period: 5, ...options })
  for (const bytes of blocks) auditor.add(auditor.decode(bytes))
  return auditor.finish().report
}

describe('each fork has its own signers', () => {
  test('a heavier sibling with no vote undoes an admission', async () => {
    const [, first, admitting] = grow(start, 'B+D A+D')
    const sibling = grow(first, 'C')[1]
    expect(names(admitting.signers)).toBe('ABCD')
    const report = await audit([first, admitting, sibling].map(({ header }) => header.bytes))
    expect([report.headHash, names(report.signers), report.signerHistory]).toEqual([
      sibling.header.hash,
      'ABC',
      [],
    ])
  })

  test('a signer that a side chain admitted may seal on it', async () => {
    const report = await audit([...headers(grow(start, 'B C A B')), ...headers(grow(start, 'A+D B+D D'))])
    expect([report.valid, report.sideBlocks, names(report.signers)]).toEqual([true, 3, 'ABC'])
  })

  test('one signer cannot seal a fork alone', async () => {
    const first = grow(start, 'A')[1]
    const report = await audit([...headers(grow(start, 'B C A B')), first.header.bytes, forge(first, 'A')])
    expect(report).toMatchObject({ headNumber: 4, error: { number: 2, code: 'recently-signed' } })
  })

  test('two votes to add a sitting signer change nothing', () => {
    expect(names(head('ABC', 'B+A C+A').signers)).toBe('ABC')
  })

  test('a vote that its caster reversed no longer counts', () => {
    expect(names(head('ABC', 'B+D A B-D C+D').signers)).toBe('ABC')
  })

  test('a checkpoint with no signers and a nonce that is no vote are both refused', async () => {
    const short = await loadRules({ period: 5, epoch: 1 })
    expect(codeOf(short.verify(start, forge(start, 'B', { extraData: extraData([]) }, short)))).toBe(
      'checkpoint-signers-mismatch',
    )
    expect(codeOf(rules.verify(start, forge(start, 'B', { nonce: new Uint8Array(8).fill(1) })))).toBe(
      'invalid-vote-nonce',
    )
  })

  test('a difficulty of 1000 is refused', () => {
    expect(codeOf(rules.verify(start, forge(start, 'B', { difficulty: 1000n })))).toBe('invalid-difficulty')
  })

  test('an outsider is refused under the default options', () => {
    expect(codeOf(rules.verify(start, forge(start, 'D')))).toBe('unauthorized-signer')
  })
})

describe('EIP-3436', () => {
  const parent = genesis('ABCDE')
  const tip = (script) => grow(parent, script).at(-1)
  const twins = [0, 1]
    .map((byte) => rules.seal(parent, key.B, { vanity: Uint8Array.of(byte) }))
    .sort((left, right) => (left.header.hash < right.header.hash ? -1 : 1))

  test.each([
    ['total-difficulty', tip('B A'), tip('B')],
    ['lower-number', tip('B'), tip('A B')],
    ['longest-since-turn', tip('C'), tip('A')],
    ['lower-hash', ...twins],
  ])('prefers by %s, whichever head came first', (rule, better, worse) => {
    expect(chooseHead(better, worse)).toEqual({ head: better, rule })
    expect(chooseHead(worse, better)).toEqual({ head: better, rule })
  })
})

describe('an audit', () => {
  const main = grow(start, `B+D C+D ${'D A B C '.repeat(50)}`)

  test('gives the same report for any order, with repeats counted apart', async () => {
    const inOrder = await audit(headers(main))
    expect(await audit([...headers(main).reverse(), ...headers(main)])).toEqual({
      ...inOrder,
      repeatedBlocks: 202,
    })
  })

  test('gives the same report when old blocks leave memory', async () => {
    const blocks = [...headers(main.slice(0, 50)), ...headers(grow(main[45], 'D')), ...headers(main)]
    expect(await audit(blocks, { forkDepth: 16 })).toEqual(await audit(blocks))
  })

  test('follows a branch that overtakes from far below the head', async () => {
    const slow = grow(main[2], 'A B C D '.repeat(40))
    const report = await audit([
      ...headers(main.slice(0, 3)),
      ...headers(slow),
      ...headers(grow(slow[39], 'A')),
      ...headers(main.slice(2)),
    ])
    expect(report).toMatchObject({
      valid: true,
      headHash: main.at(-1).header.hash,
      outOfTurn: 0,
      sideBlocks: 161,
    })
  })

  test('refuses to judge a branch below its fork depth', async () => {
    await expect(
      audit([...headers(main), ...headers(grow(main[2], 'A'))], { forkDepth: 16 }),
    ).rejects.toMatchObject({ code: 'fork-too-deep' })
  })

  test('refuses to judge a rival of its trusted checkpoint', async () => {
    const short = await loadRules({ period: 5, epoch: 2 })
    const [trusted, rival] = ['B C', 'B A'].map((script) => head('ABC', script, short).header)
    const auditor = await Auditor.start(trusted.bytes, short.config)
    expect(() => auditor.add(rival)).toThrow(expect.objectContaining({ code: 'before-start' }))
  })

  test('names the blocks that a gap lacks', async () => {
    const { error, headNumber } = await audit(headers(main).toSpliced(10, 3))
    expect([headNumber, error.number, error.code, error.explanation]).toEqual([
      10,
      14,
      'unknown-ancestor',
      ['The input lacks blocks 11 to 13.'],
    ])
  })

  const staked = forge(main[3], 'A', { difficulty: 0n })

  test('stops at the merge, in any order', async () => {
    const blocks = [...headers(main.slice(0, 4)), staked]
    for (const order of [blocks, blocks.toReversed()]) {
      expect(await audit(order, { terminalTotalDifficulty: 7n })).toMatchObject({
        valid: true,
        headNumber: 3,
        notices: expect.arrayContaining([expect.objectContaining({ code: 'merged' })]),
      })
    }
  })

  test.each([0n, 7n])(
    'reads on to refuse a Clique block after a merge at difficulty %i',
    async (terminal) => {
      const auditor = await Auditor.start(start.header.bytes, {
        period: 5,
        terminalTotalDifficulty: terminal,
      })
      main.every(({ header }) => auditor.add(header))
      expect(auditor.finish().report.error).toMatchObject({ number: terminal ? 4 : 1, code: 'past-merge' })
    },
  )

  test('says so if proof of stake begins below the terminal difficulty', async () => {
    const { error } = await audit([...headers(main.slice(0, 4)), staked], { terminalTotalDifficulty: 8n })
    expect(error.explanation).toEqual([expect.stringContaining('is only 7 of 8')])
  })

  test('tells a chain of another genesis from a gap, and names the fields that differ', async () => {
    const other = grow(genesis('ABC', rules, { gasLimit: 8_000_000n }), 'B C')
    expect((await audit(headers(other))).error).toMatchObject({ number: 1, code: 'genesis-mismatch' })
    expect((await audit([other[0].header.bytes])).error.explanation).toEqual(['They differ in gasLimit.'])
  })

  test('refuses a header from the future', async () => {
    expect((await audit(headers(main), { nowMs: 1_000_014_999 })).error).toMatchObject({
      number: 3,
      code: 'future-block',
    })
  })
})

test('a node that is only behind does not move the fork point of the others', async () => {
  const shared = grow(genesis('ABCD'), 'B C D A')
  const branches = {
    left: [...shared, ...grow(shared[4], 'B').slice(1)],
    right: [...shared, ...grow(shared[4], 'C D').slice(1)],
    slow: shared.slice(0, 2),
  }
  const chains = []
  for (const [name, blocks] of Object.entries(branches)) {
    const auditor = await Auditor.start(shared[0].header.bytes, { period: 5 })
    for (const { header } of blocks) auditor.add(header)
    chains.push({ ...auditor.finish(), name })
  }
  const { forkPoint, heads, summary } = diagnose(chains)
  expect([forkPoint.number, ...heads.map(({ firstBlock }) => firstBlock?.number)]).toEqual([
    4,
    5,
    5,
    undefined,
  ])
  expect(summary).toContain('slow is behind, at block 1.')
})
