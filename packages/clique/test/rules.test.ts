import { secp256k1 } from '@noble/curves/secp256k1.js'
import { loadRules, maySeal, nextInTurn } from '@quorate/clique'
import { unwrap } from '@quorate/engine-api/basics'
import { describe, expect, test } from 'vitest'
import {
  address,
  addresses,
  codeOf,
  extraData,
  forge,
  genesis,
  grow,
  head,
  key,
  names,
  rules,
  withItems,
  withSeal,
} from './chains.js'

const short = await loadRules({ period: 5, epoch: 3 })
const london = await loadRules({ period: 5, londonBlock: 2 })
const ones = (length) => new Uint8Array(length).fill(0xff)
const judge = (parent, sealer, changes, using = rules) =>
  codeOf(using.verify(parent, forge(parent, sealer, changes, using)))

describe('format', () => {
  const parent = head('ABC', 'B')
  const beforeCheckpoint = head('ABC', 'B C', short)

  test('a header from the future is early, with no tolerance', () => {
    const { bytes, fields } = rules.seal(parent, key.C).header
    const dueMs = Number(fields.timestamp) * 1000
    expect(rules.verify(parent, bytes, dueMs - 1)).toMatchObject({ kind: 'early', code: 'future-block' })
    expect(rules.verify(parent, bytes, dueMs).ok).toBe(true)
  })

  test.each([
    ['invalid-vote-nonce', { nonce: Uint8Array.of(0, 0, 0, 0, 0, 0, 0, 1) }],
    ['missing-vanity', { extraData: 31 }],
    ['missing-seal', { extraData: 32 }],
    ['missing-seal', { extraData: 96 }],
    ['extra-signers', { extraData: 98 }],
    ['non-zero-mix-hash', { mixHash: ones(32) }],
    ['non-empty-uncle-hash', { sha3Uncles: ones(32) }],
    ['invalid-difficulty', { difficulty: 0n }],
    ['invalid-difficulty', { difficulty: 3n }],
    ['gas-limit-too-high', { gasLimit: 2n ** 63n }],
    ['gas-limit-step', { gasLimit: 2n ** 63n - 1n }],
    ['post-london-fields', { baseFeePerGas: 1n, laterFields: [ones(32)] }],
    ['post-london-fields', { baseFeePerGas: 1n, laterFields: [ones(32), ones(1), ones(1), ones(32)] }],
  ])('an ordinary header is refused as %s', (code, changes) => {
    const header = changes.extraData
      ? withItems(forge(parent, 'C'), { 12: new Uint8Array(changes.extraData) })
      : forge(parent, 'C', changes)
    expect(codeOf(rules.verify(parent, header))).toBe(code)
  })

  test.each([
    ['ok', {}],
    ['checkpoint-beneficiary', { miner: address.D }],
    ['checkpoint-vote', { nonce: ones(8) }],
    ['malformed-signer-list', { extraData: new Uint8Array(97 + 59) }],
    ...['AB', 'ACB', 'ABCD', 'ABCC', ''].map((list) => [
      'checkpoint-signers-mismatch',
      { extraData: extraData(addresses(list)) },
    ]),
  ])('a checkpoint is judged %s', (code, changes) => {
    expect(judge(beforeCheckpoint, 'A', changes, short)).toBe(code)
  })

  test.each([
    ['shanghaiTime', 'shanghai-active'],
    ['cancunTime', 'cancun-active'],
  ])('%s ends the chain, but only once London is active', async (fork, code) => {
    const at = (time, londonBlock) => loadRules({ period: 5, londonBlock, [fork]: time })
    const parent = genesis('A', await at(1_000_006, 0))
    const { bytes } = (await at(1_000_006, 0)).seal(parent, key.A).header
    expect(codeOf((await at(1_000_005, 0)).verify(parent, bytes))).toBe(code)
    expect(judge(genesis('A'), 'A', {}, await at(0, 2))).toBe('ok')
  })

  test("a header that breaks many rules is refused by the first in geth's order", () => {
    const parent = head('ABC', 'B C', short)
    const faults = [
      ['checkpoint-beneficiary', { miner: address.D }],
      ['invalid-vote-nonce', { nonce: Uint8Array.of(1, 1, 1, 1, 1, 1, 1, 1) }],
      ['checkpoint-vote', { nonce: ones(8) }],
      ['malformed-signer-list', { extraData: new Uint8Array(98) }],
      ['non-zero-mix-hash', { mixHash: ones(32) }],
      ['non-empty-uncle-hash', { sha3Uncles: ones(32) }],
      ['invalid-difficulty', { difficulty: 9n }],
      ['gas-limit-too-high', { gasLimit: 2n ** 63n }],
      ['post-london-fields', { baseFeePerGas: 1n, laterFields: [ones(32)] }],
      ['unknown-ancestor', { parentHash: `0x${'11'.repeat(32)}` }],
      ['invalid-timestamp', { timestamp: 1n }],
      ['gas-used-above-limit', { gasUsed: 2n ** 62n }],
      ['gas-limit-step', { gasLimit: 5000n }],
      ['checkpoint-signers-mismatch', { extraData: extraData([]) }],
      ['recently-signed', { difficulty: 2n }],
    ]
    const refusals = faults.map((_fault, index) =>
      judge(
        parent,
        'C',
        Object.assign(
          {},
          ...faults
            .slice(index)
            .map(([, changes]) => changes)
            .reverse(),
        ),
        short,
      ),
    )
    expect(refusals).toEqual(faults.map(([code]) => code))
  })
})

describe('succession', () => {
  const parent = head('ABC', 'B')

  test('the number follows the parent', () => {
    expect(judge(parent, 'C', { number: 3 })).toBe('unknown-ancestor')
  })

  test('a block comes at least one period after its parent', () => {
    const { timestamp } = parent.header.fields
    expect([4n, 5n].map((gap) => judge(parent, 'C', { timestamp: timestamp + gap }))).toEqual([
      'invalid-timestamp',
      'ok',
    ])
  })

  test('period 0 allows equal timestamps, but not falling ones', async () => {
    const instant = await loadRules({ period: 0 })
    const { timestamp } = parent.header.fields
    expect([-1n, 0n].map((gap) => judge(parent, 'C', { timestamp: timestamp + gap }, instant))).toEqual([
      'invalid-timestamp',
      'ok',
    ])
  })

  test('a change of period counts from its block on', async () => {
    const changing = await loadRules({
      period: 5,
      periodChanges: [
        { block: 3, period: 9 },
        { block: 2, period: 1 },
      ],
    })
    const times = grow(genesis('A'), 'A A A', changing).map(
      ({ header }) => header.fields.timestamp - 1_000_000n,
    )
    expect(times).toEqual([0n, 5n, 6n, 15n])
  })

  test('Clique ends at the terminal total difficulty', async () => {
    const merging = await loadRules({ period: 5, terminalTotalDifficulty: 5n })
    const chain = grow(genesis('A'), 'A A A')
    expect(
      [1, 2].map((index) => codeOf(merging.verify(chain[index], chain[index + 1].header.bytes))),
    ).toEqual(['ok', 'past-merge'])
  })
})

describe('gas', () => {
  const parent = genesis('A', rules, { gasLimit: 10_240_000n })

  test('gas used is at most the limit', () => {
    expect([10_240_000n, 10_240_001n].map((gasUsed) => judge(parent, 'A', { gasUsed }))).toEqual([
      'ok',
      'gas-used-above-limit',
    ])
  })

  test('the limit moves by strictly less than a 1024th', () => {
    const codes = [-10_000n, -9999n, 9999n, 10_000n].map((step) =>
      judge(parent, 'A', { gasLimit: 10_240_000n + step }),
    )
    expect(codes).toEqual(['gas-limit-step', 'ok', 'ok', 'gas-limit-step'])
  })

  test('the limit is at least 5000', () => {
    const low = genesis('A', rules, { gasLimit: 5001n })
    expect([4999n, 5000n].map((gasLimit) => judge(low, 'A', { gasLimit }))).toEqual([
      'gas-limit-too-low',
      'ok',
    ])
  })

  test('the rules of geth 1.10.4 can be switched off before London, and the refusal says so', async () => {
    const header = forge(parent, 'A', { gasLimit: 1n, gasUsed: 2n })
    expect(rules.verify(parent, header).detail).toMatch(/1\.10\.4.*gasRules/)
    expect((await loadRules({ period: 5, gasRules: false })).verify(parent, header).ok).toBe(true)
    const lax = await loadRules({ period: 5, gasRules: false, londonBlock: 0 })
    expect(judge(genesis('A', lax), 'A', { gasLimit: 5000n }, lax)).toBe('gas-limit-step')
  })

  test('a base fee is present exactly from London on, where it is 10^9 and the limit doubles', () => {
    const [start, before, fork] = grow(parent, 'A A', london)
    expect(judge(start, 'A', { baseFeePerGas: 7n }, london)).toBe('unexpected-base-fee')
    expect(judge(before, 'A', { baseFeePerGas: undefined }, london)).toBe('missing-base-fee')
    expect(judge(before, 'A', { baseFeePerGas: 999_999_999n }, london)).toBe('wrong-base-fee')
    expect(judge(before, 'A', { gasLimit: 10_240_000n }, london)).toBe('gas-limit-step')
    expect(fork.header.fields).toMatchObject({ baseFeePerGas: 1_000_000_000n, gasLimit: 20_480_000n })
  })

  test('with no londonBlock, London starts at the first base fee and does not end', () => {
    const [, before, fork] = grow(parent, 'A A', london)
    expect(rules.verify(before, fork.header.bytes).ok).toBe(true)
    expect(judge(fork, 'A', { baseFeePerGas: undefined })).toBe('missing-base-fee')
  })

  test.each([
    [1000n, 15_000_000n, 1000n],
    [1000n, 30_000_000n, 1125n],
    [1000n, 0n, 875n],
    [1000n, 15_000_001n, 1001n],
    [1000n, 14_999_999n, 1000n],
    [7n, 0n, 7n],
  ])('a base fee of %i with %i gas used becomes %i', (baseFeePerGas, gasUsed, next) => {
    const { fields } = genesis('A', rules, { baseFeePerGas }).header
    const parent = unwrap(rules.start(rules.sign({ ...fields, gasUsed }, key.A)))
    const codes = [next - 1n, next, next + 1n].map((fee) => judge(parent, 'A', { baseFeePerGas: fee }))
    expect(codes).toEqual(['wrong-base-fee', 'ok', 'wrong-base-fee'])
  })
})

describe.each(['fast', 'portable'])('seal, on the %s back end', async (crypto) => {
  const using = await loadRules({ period: 5, crypto })
  const parent = genesis('ABC', rules, { baseFeePerGas: 7n })
  const { bytes, hash } = using.seal(parent, key.B).header
  const order = secp256k1.Point.Fn.ORDER
  const word = (value) => Buffer.from(value.toString(16).padStart(64, '0'), 'hex')

  test('both back ends seal the same bytes', () => {
    expect(using.crypto).toBe(crypto)
    expect(bytes).toEqual(rules.seal(parent, key.B).header.bytes)
  })

  test('a high s is accepted, under another hash', () => {
    const twin = withSeal(bytes, (seal) => {
      seal.set(word(order - BigInt(`0x${Buffer.from(seal.subarray(32, 64)).toString('hex')}`)), 32)
      seal[64] ^= 1
    })
    const { header } = unwrap(using.verify(parent, twin))
    expect(header.sealer).toBe(address.B)
    expect(header.hash).not.toBe(hash)
  })

  test.each([
    ['v of 27', 'invalid-recovery-id', (seal) => seal.fill(27, 64)],
    ['v of 4', 'invalid-recovery-id', (seal) => seal.fill(4, 64)],
    ['v of 3', 'unrecoverable-seal', (seal) => seal.fill(3, 64)],
    ['a zero r', 'unrecoverable-seal', (seal) => seal.fill(0, 0, 32)],
    ['a zero s', 'unrecoverable-seal', (seal) => seal.fill(0, 32, 64)],
    ['r at the order', 'unrecoverable-seal', (seal) => seal.set(word(order))],
    ['s at the order', 'unrecoverable-seal', (seal) => seal.set(word(order), 32)],
    ['r off the curve', 'unrecoverable-seal', (seal) => seal.set(word(5n))],
  ])('%s is refused as %s', (_name, code, change) => {
    expect(codeOf(using.verify(parent, withSeal(bytes, change)))).toBe(code)
  })

  test('the seal covers the base fee', () => {
    expect(unwrap(using.decode(withItems(bytes, { 15: 8 }))).sealer).not.toBe(address.B)
  })
})

describe('turns', () => {
  test('difficulty is 2 in turn and 1 out of turn', () => {
    const parent = genesis('ABC')
    expect(nextInTurn(parent)).toBe(address.B)
    const codes = ['B', 'C'].flatMap((sealer) =>
      [1n, 2n].map((difficulty) => judge(parent, sealer, { difficulty })),
    )
    expect(codes).toEqual(['wrong-difficulty', 'ok', 'ok', 'wrong-difficulty'])
  })

  const free = (snapshot) => names(snapshot.signers.filter((signer) => maySeal(snapshot, signer)))

  test('a signer seals at most one of any floor(S/2)+1 blocks', () => {
    const parent = head('ABCDE', 'A B C D')
    expect([...'ABCDE'].map((sealer) => judge(parent, sealer))).toEqual([
      'ok',
      'ok',
      'recently-signed',
      'recently-signed',
      'ok',
    ])
  })

  test('a repeat sealer is refused in the first blocks too', () => {
    expect(judge(head('ABCD', 'A'), 'A')).toBe('recently-signed')
  })

  test('a checkpoint keeps the recent sealers', () => {
    expect(free(head('ABCD', 'A B C', short))).toBe('AD')
  })

  test('an added signer widens the wait at once, and a dropped one narrows it', () => {
    expect(free(head('ABC', 'A+D B+D'))).toBe('CD')
    expect(free(head('ABCD', 'A-D B-D C-D'))).toBe('AB')
  })

  test('with no signer left, every header is unauthorized and nobody is in turn', () => {
    const empty = head('A', 'A-A')
    expect([empty.signers, nextInTurn(empty), judge(empty, 'A')]).toEqual([
      [],
      undefined,
      'unauthorized-signer',
    ])
  })
})

describe('start', () => {
  test('the order and repeats of a genesis list do not matter, and a partial address is ignored', () => {
    const list = [...extraData(addresses('CABA')), 0, 0, 0]
    expect(
      names(unwrap(rules.start(withItems(genesis('A').header.bytes, { 12: Uint8Array.from(list) }))).signers),
    ).toBe('ABC')
  })

  test('a genesis needs room for vanity and seal', () => {
    expect(codeOf(rules.start(withItems(genesis('A').header.bytes, { 12: new Uint8Array(96) })))).toBe(
      'missing-seal',
    )
  })

  test('a trusted checkpoint gives the signers, and nobody counts as recent', () => {
    const chain = grow(genesis('ABC'), 'A+D B+D C D', short)
    const start = unwrap(short.start(chain[3].header.bytes))
    expect(names(start.signers)).toBe('ABCD')
    expect([short.verify(start, chain[4].header.bytes).ok, maySeal(start, address.C)]).toEqual([true, true])
    expect(short.start(chain[4].header.bytes)).toMatchObject({
      code: 'not-a-checkpoint',
      detail: expect.stringContaining('start at block 3'),
    })
  })
})

describe('sealing by hand', () => {
  test('the time is the later of one period on and now', () => {
    const times = [0, 1_000_009_999].map(
      (nowMs) => rules.seal(genesis('A'), key.A, { nowMs }).header.fields.timestamp,
    )
    expect(times).toEqual([1_000_005n, 1_000_009n])
  })

  test('a checkpoint gets the signer list and no vote', () => {
    const { fields } = head('ABC', 'A B C+D', short).header
    expect([fields.miner, fields.extraData.length]).toEqual([address.Z, 97 + 60])
  })

  test('a block that the rules would refuse is not sealed', () => {
    expect(() => rules.seal(genesis('A'), key.B)).toThrow(
      expect.objectContaining({ code: 'unauthorized-signer' }),
    )
  })

  test.each(['0x12', '00'.repeat(32), 'ff'.repeat(32)])(
    'the bad key %s is refused and not shown',
    (secret) => {
      expect(() => rules.addressOf(secret)).toThrow(
        expect.objectContaining({ code: 'bad-key', message: expect.not.stringContaining(secret) }),
      )
    },
  )

  test.each([{ period: -1 }, { period: 1.5 }, { period: 1, epoch: 0 }, {}])(
    'the options %j are refused',
    async (options) => {
      await expect(loadRules(options)).rejects.toMatchObject({ code: 'bad-settings' })
    },
  )
})
