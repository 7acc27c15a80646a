import { digestId, unwrap } from '@quorate/engine-api'
import { describe, expect, test } from 'vitest'
import { encodeCertifiedBlock } from '../src/chain/block.js'
import { decodeChange } from '../src/chain/change.js'
import { encodeChanges } from '../src/chain/changes.js'
import { decodeHeader, encodeHeader } from '../src/chain/header.js'
import { decodeDoubleVote, encodeDoubleVote } from '../src/consensus/double-vote.js'
import { admission, decodeGenesis, encodeGenesis, verifyFinality } from '../src/index.js'
import {
  chainOf,
  codeOf,
  flipBit,
  hex,
  idOf,
  keys,
  range,
  settingsOf,
  voteBy,
  votesBy,
  withCode,
} from './kit.js'

const four = [1, 1, 1, 1]
const memberOf = (chain, n) => chain.head.state.membership.members.find(({ id }) => id === keys[n].id)

function withHeader(block, fields, parts = {}) {
  const header = encodeHeader({ ...block.header, ...fields })
  return { ...block, header: unwrap(decodeHeader(header)), parts: { ...block.parts, ...parts, header } }
}

describe('finality', () => {
  test('needs precommits of strictly more than two thirds of the weight', async () => {
    const chain = await chainOf([6, 1, 1, 1])
    const codes = [[0], [1, 2, 3], [0, 1, 9], [0, 1]].map((signers) =>
      chain.offer(chain.seal(chain.draft(), signers)),
    )
    expect(codes).toEqual(['no-quorum', 'no-quorum', 'unknown-voter', 'ok'])
  })

  test('is not given by prevotes, by votes of mixed rounds or for another block, or with a bad surplus', async () => {
    const chain = await chainOf(four)
    const block = chain.draft()
    const votes = (phase, round, id = block.header.id) =>
      votesBy([0, 1, 2, 3], chain.context, phase, round, id)
    const good = votes('precommit', 0)
    const wrong = [
      { ...votes('prevote', 0), phase: 'precommit' },
      { ...good, signatures: good.signatures.with(3, votes('precommit', 1).signatures[3]) },
      votes('precommit', 0, idOf(4)),
      votesBy([0, 1, 2], { ...chain.context, chainId: 8 }, 'precommit', 0, block.header.id),
    ]
    const codes = wrong.map((certificate) =>
      chain.offer(encodeCertifiedBlock({ ...block, votes: certificate })),
    )
    expect(codes).toEqual(['bad-signature', 'bad-signature', 'wrong-block', 'wrong-chain'])
    expect(codeOf(verifyFinality(votes('prevote', 0), block.header.id, chain.context))).toBe('bad-signature')
  })
})

describe('a block', () => {
  test.each([
    [{ timeMs: 999 }, 'too-soon'],
    [{ timeMs: 1000 }, 'ok'],
    [{ height: 2n }, 'wrong-height'],
    [{ parent: idOf(3) }, 'wrong-parent'],
    [{ author: keys[9].id }, 'unknown-author'],
    [{ membership: idOf(3) }, 'wrong-membership'],
    [{ lastHandoff: 1n }, 'wrong-membership'],
    [{ nextMembership: idOf(3) }, 'wrong-next-membership'],
    [{ payloadDigest: idOf(3) }, 'wrong-body'],
    [{ changesDigest: idOf(3) }, 'wrong-body'],
  ])('is judged by its header even when a quorum signed it (%#)', async (fields, code) => {
    const chain = await chainOf(four)
    expect(chain.offer(chain.seal(withHeader(chain.draft(), fields)))).toBe(code)
  })

  test('holds at most maxPayloadBytes of transactions, and 64 KiB of execution data', async () => {
    const chain = await chainOf(four, { maxPayloadBytes: 2 ** 17 })
    const offer = (size, executionSize) => {
      const payload = { transactions: [new Uint8Array(size - 4)], execution: new Uint8Array(executionSize) }
      return chain.offer(chain.seal(chain.draft([], { payload })))
    }
    expect([offer(2 ** 17 + 1, 0), offer(9, 65_537), offer(2 ** 17, 65_536)]).toEqual([
      'too-large',
      'too-large',
      'ok',
    ])
  })

  test('is refused after any one-bit mutation', async () => {
    const chain = await chainOf([1])
    const bytes = chain.seal(
      chain.draft([chain.admit(40)], { payload: { transactions: [new Uint8Array(9)] } }),
    )
    expect(range(bytes.length * 8).filter((bit) => chain.offer(flipBit(bytes, bit)) === 'ok')).toEqual([])
    expect(chain.offer(bytes)).toBe('ok')
  })

  test('lists one change per validator, by ascending id', async () => {
    const chain = await chainOf(four)
    const block = chain.draft([chain.admit(40), chain.admit(41)])
    for (const list of [block.changes.toReversed(), [block.changes[0], block.changes[0]]]) {
      const changes = encodeChanges(list)
      expect(
        chain.offer(chain.seal(withHeader(block, { changesDigest: digestId(changes) }, { changes }))),
      ).toBe('unsorted-changes')
    }
  })
})

describe('an admission', () => {
  test('puts the newcomer on standby at the next height, with the weight that genesis sets', async () => {
    const chain = await chainOf(four)
    chain.extend(chain.admit(40))
    expect(memberOf(chain, 40)).toMatchObject({ weight: 3n, seated: false, admittedAt: 1n })
    expect(chain.context.committee.total).toBe(4n)
    expect(chain.offer(chain.seal(chain.draft(), [0, 1, 40]))).toBe('unknown-voter')
    expect(chain.attempt(chain.admit(41, [0, 1, 40]))).toBe('unknown-voter')
  })

  test('counts only in the block at its own height, and one bad certificate voids the block', async () => {
    const chain = await chainOf(four)
    expect(chain.attempt(chain.admit(40), chain.admit(41, [0, 1]))).toBe('no-quorum')
    const late = chain.admit(40)
    expect(chain.extend().attempt(late)).toBe('wrong-height')
  })

  test('needs room in the roster for all those of its block', async () => {
    const chain = await chainOf(Array(30).fill(1), { seats: 1 })
    expect(chain.attempt(chain.admit(40), chain.admit(41), chain.admit(42))).toBe('roster-full')
    expect(chain.extend(chain.admit(40), chain.admit(41)).context.roster.size).toBe(32)
  })
})

describe('a seat', () => {
  test("is taken on the newcomer's own word that it has caught up", async () => {
    const chain = await chainOf(four)
    expect(chain.attempt(chain.ready(40))).toBe('not-on-standby')
    chain.extend(chain.admit(40))
    expect(chain.attempt(unwrap(decodeChange(flipBit(chain.ready(40).bytes, 700))))).toBe('bad-signature')
    expect(chain.attempt(chain.ready(40, { genesis: idOf(3) }))).toBe('wrong-genesis')
    chain.extend(chain.ready(40))
    expect([chain.seated, chain.context.committee.quorum]).toEqual([[0, 1, 2, 3, 40], 5n])
    expect(chain.attempt(chain.ready(40))).toBe('not-on-standby')
  })

  test('is not taken on a word from before the admission, from the future, or over eight blocks old', async () => {
    const chain = await chainOf(four)
    const readyAt = (height) => chain.attempt(chain.ready(40, { height }))
    chain.extend(chain.admit(40))
    expect([1n, 3n].map(readyAt)).toEqual(['readiness-expired', 'readiness-expired'])
    while (chain.context.height < 11n) chain.extend()
    expect([2n, 3n].map(readyAt)).toEqual(['readiness-expired', 'ok'])
  })

  test('must be free', async () => {
    const chain = await chainOf(four, { seats: 5 })
    chain.extend(chain.admit(40), chain.admit(41))
    expect(chain.attempt(chain.ready(40), chain.ready(41))).toBe('no-free-seat')
    expect(chain.extend(chain.ready(40)).attempt(chain.ready(41))).toBe('no-free-seat')
    expect(chain.extend(chain.remove(0)).extend(chain.ready(41)).seated.toSorted()).toEqual([1, 2, 3, 40, 41])
  })
})

describe.each(['remove', 'doubleVote'])('removal (%s)', (how) => {
  test('frees a place in a full roster, and ends the power of the key', async () => {
    const chain = await chainOf(Array(32).fill(1), { seats: 4 })
    chain.extend(chain[how](0))
    expect(chain.offer(chain.seal(chain.draft(), [0, 1, 2, 3]))).toBe('unknown-voter')
    expect(chain.extend(chain.admit(40)).context.roster.size).toBe(32)
  })

  test('cannot empty the committee, even with members on standby', async () => {
    const chain = await chainOf(four, { seats: 2 })
    expect(chain.attempt(chain[how](0), chain.doubleVote(1))).toBe('empty-committee')
    expect(chain.extend(chain[how](0)).attempt(chain.doubleVote(1))).toBe('empty-committee')
  })
})

describe('proof of a double vote', () => {
  test('is two different votes of one voter in one phase of one round', async () => {
    const { context } = await chainOf(four)
    const first = voteBy(0, context, 'prevote', 0, idOf(1))
    const others = [
      first,
      voteBy(1, context, 'prevote', 0, idOf(2)),
      voteBy(0, context, 'precommit', 0, idOf(2)),
      voteBy(0, context, 'prevote', 1, idOf(2)),
      ...[{ height: 2n }, { chainId: 8 }, { committeeRoot: idOf(7) }].map((more) =>
        voteBy(0, context, 'prevote', 0, idOf(2), more),
      ),
    ]
    expect(new Set(others.map((other) => codeOf(decodeDoubleVote(encodeDoubleVote(first, other)))))).toEqual(
      new Set(['no-conflict']),
    )
  })

  test('needs both signatures, this chain and a member', async () => {
    const chain = await chainOf(four)
    const { bytes } = chain.doubleVote(0)
    const forged = [150, 340].map((offset) => unwrap(decodeChange(flipBit(bytes, offset * 8))))
    const wrong = [
      ...forged,
      chain.doubleVote(0, { chainId: 8 }),
      chain.doubleVote(9),
      chain.doubleVote(0, { height: 2n }),
    ]
    expect(wrong.map((change) => chain.attempt(change))).toEqual([
      'bad-signature',
      'bad-signature',
      'wrong-chain',
      'not-in-roster',
      'evidence-expired',
    ])
  })

  test('counts at later heights, but not against a key that was admitted again', async () => {
    const chain = await chainOf(four)
    const proof = chain.doubleVote(0)
    chain.extend().extend(proof)
    expect(chain.extend(chain.admit(0)).attempt(proof)).toBe('evidence-expired')
  })
})

test('a snapshot restores the roster that its header commits to, and no other', async () => {
  const chain = await chainOf(four)
  const snapshot = chain.engine.snapshot(chain.extend(chain.admit(40)).head)
  expect(codeOf(chain.engine.restore(flipBit(snapshot, snapshot.length * 8 - 72)))).toBe('wrong-membership')
  expect(codeOf((await chainOf(four, { chainId: 8 })).engine.restore(snapshot))).toBe('wrong-membership')
  chain.head = unwrap(chain.engine.restore(snapshot))
  expect(chain.extend(chain.ready(40)).seated).toContain(40)
})

describe('genesis', () => {
  test('is the same from its files, with the keys in any order', async () => {
    const { genesis } = await chainOf([5, 1, 2])
    const shuffled = Buffer.concat([2, 0, 1].map((n) => keys[n].publicKey))
    expect(decodeGenesis(encodeGenesis(genesis).genesis, new Uint8Array(shuffled))).toEqual(genesis)
  })

  test("is refused when cut short, or with another network's keys", async () => {
    const files = encodeGenesis((await chainOf(four)).genesis)
    expect(() => decodeGenesis(files.genesis.subarray(0, -1), files.validators)).toThrow(
      withCode('wrong-length'),
    )
    expect(() => decodeGenesis(files.validators, files.genesis)).toThrow(withCode('unsupported-format'))
    expect(() => decodeGenesis(files.genesis.slice().fill(0, 8, 12), files.validators)).toThrow(
      withCode('bad-genesis'),
    )
    for (const wrong of [files.validators.subarray(32), flipBit(files.validators, 3)]) {
      expect(() => decodeGenesis(files.genesis, wrong)).toThrow(withCode('wrong-validators'))
    }
  })

  test.each([
    [{ seats: 33 }, /^seats: expected a whole number from 1 to 32/],
    [{ quorum: 1 }, /^quorum: is not a known key/],
    [{ newcomerWeight: '0' }, /^newcomerWeight: expected a weight/],
    [
      { validators: [{ publicKey: '00'.repeat(32), weight: 1 }] },
      /^validators\[0\].publicKey: expected a strong/,
    ],
    [
      { validators: [0, 0].map((n) => ({ publicKey: hex(keys[n].publicKey), weight: 1 })) },
      /^validators\[1\]: its key is listed twice/,
    ],
  ])('settings are refused with their path (%#)', async (more, message) => {
    await expect(admission.create(settingsOf(four, more))).rejects.toThrow(message)
  })

  test('of a devnet leaves out keys with no stake and keys beyond the roster', async () => {
    const stakes = [0n, ...range(34, 2).map(BigInt)]
    const {
      config,
      keys: secrets,
      files,
      remarks,
    } = await admission.devnet({ seed: keys[0].seed, stakes, startMs: 5 })
    const engine = await admission.create(config)
    const genesis = decodeGenesis(files['genesis.bin'], files['validators.bin'])
    expect(genesis).toMatchObject({ id: engine.genesis.header.id, newcomerWeight: 2n })
    expect(genesis.validators.map(({ id }) => id)).toEqual(secrets.slice(1, 33).map(engine.identify))
    expect(remarks).toEqual([expect.stringContaining('last 2')])
  })
})
