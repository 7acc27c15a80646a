import { unwrap } from '@quorate/engine-api/basics'
import { describe, expect, test } from 'vitest'
import { fraction } from '../../src/exact/index.js'
import { blobId, encodeBlob, leaderThreshold } from '../../src/index.js'
import { modelChain, plainPraos } from '../model-chain.js'

const range = (first, end) => Array.from({ length: end - first }, (_item, offset) => first + offset)

describe('the leader lottery', () => {
  test('the threshold is exactly 1 - (1 - f)^share', () => {
    expect(leaderThreshold(fraction(3n, 4n), fraction(1n, 2n))).toBe(2n ** 255n)
    expect(leaderThreshold(fraction(1n, 20n), fraction(1n))).toBe(2n ** 256n / 20n + 1n)
    expect(leaderThreshold(fraction(1n), fraction(0n))).toBe(0n)
  })

  test.each([1, 7])('pools lead in step with their stake, at %i slots to a draw', async (slotsPerDraw) => {
    const settings = { stakes: [3n, 1n], activeSlotCoefficient: '15/16', slotsPerDraw }
    const { members, genesis } = await modelChain(plainPraos, settings)
    const shares = members.map(
      (member) => range(1, 2001).filter((slot) => member.leads(genesis.state, slot)).length / 2000,
    )
    // 1 - (1/16)^(3/4) and 1 - (1/16)^(1/4), to within four deviations.
    expect(Math.abs(shares[0] - 7 / 8)).toBeLessThan(0.03)
    expect(Math.abs(shares[1] - 1 / 2)).toBeLessThan(0.045)
  })

  test('a block is valid exactly in the slots that its issuer wins', async () => {
    const { members, genesis, refusal } = await modelChain(plainPraos, { activeSlotCoefficient: '1/2' })
    const expected = range(1, 60).map((slot) =>
      members[0].leads(genesis.state, slot) ? undefined : 'not-leader',
    )
    expect(range(1, 60).map((slot) => refusal(genesis, slot))).toEqual(expected)
    expect(new Set(expected).size).toBe(2)
  })

  test('a draw made under another nonce is refused', async () => {
    const { genesis, extend, forge, judge } = await modelChain(plainPraos)
    const [one, other] = [extend(genesis, 1), extend(genesis, 2)]
    const bytes = forge({ header: one.header, state: other.state }, 100)
    expect(judge(one, bytes).code).toBe('bad-signature')
  })
})

describe('a block', () => {
  test('follows its parent in id, height and slot, and is by a pool of the epoch', async () => {
    const { genesis, extend, forge, judge, refusal } = await modelChain(plainPraos, { stakes: [1n, 0n] })
    const first = extend(genesis, 5)
    const skipping = { ...first, header: { ...first.header, height: 2n } }
    expect(judge(genesis, forge(first, 6)).code).toBe('wrong-parent')
    expect(judge(first, forge(skipping, 6)).code).toBe('wrong-height')
    expect([refusal(first, 5), refusal(first, 6)]).toEqual(['slot-not-later', undefined])
    expect(refusal(first, 6, { by: 1 })).toBe('unknown-issuer')
  })

  test('holds transactions up to the limit, each with four bytes of length', async () => {
    const { genesis, refusal } = await modelChain(plainPraos, { maxBlockBytes: 100 })
    const holding = (length) => refusal(genesis, 1, { payload: { transactions: [new Uint8Array(length)] } })
    expect([holding(96), holding(97)]).toEqual([undefined, 'block-too-large'])
  })

  test.each(['modelled', 'fast'])('is refused with any byte changed, cut or added (%s)', async (crypto) => {
    const { genesis, forge, judge } = await modelChain(plainPraos, { crypto, stakes: [1n] })
    const bytes = forge(genesis, 1, { payload: { transactions: [new Uint8Array(9)] } })
    const changed = range(0, bytes.length).map((at) => bytes.with(at, bytes[at] ^ 1))
    expect(judge(genesis, bytes).ok).toBe(true)
    for (const other of [...changed, bytes.slice(0, -1), Uint8Array.of(...bytes, 0)]) {
      expect(judge(genesis, other).kind).toBe('invalid')
    }
    expect(judge(genesis, bytes.with(0, 2)).code).toBe('unsupported-version')
  })

  test('wins a tie by its draw within five slots, and never from further', async () => {
    const { genesis, extend, engine } = await modelChain(plainPraos)
    const wins = (left, right) =>
      [engine.breakTie(left, right), engine.breakTie(right, left)].filter(Boolean).length
    const tip = extend(genesis, 1)
    expect([1, 6, 7].map((slot) => wins(tip, extend(genesis, slot, { by: 1 })))).toEqual([1, 1, 0])
    expect(wins(tip, extend(genesis, 1, { payload: { transactions: [new Uint8Array(9)] } }))).toBe(0)
  })
})

describe('epochs', () => {
  test('the next nonce takes in blocks until two fifths of the epoch are left', async () => {
    const { genesis, extend, engine } = await modelChain(plainPraos)
    const next = (entry) => engine.network.epochAt(entry.state, 100)
    const first = extend(genesis, 1)
    expect(next(extend(first, 59)).nonce).not.toEqual(next(first).nonce)
    expect(next(extend(first, 60))).toBe(next(first))
  })

  test('the chain resumes after a gap of a million epochs', async () => {
    const { genesis, extend, engine } = await modelChain(plainPraos)
    const before = extend(genesis, 1)
    const { state } = extend(before, 100_000_000)
    expect(state.epoch.number).toBe(1_000_000)
    expect(engine.network.epochAt(state, 99_999_900)).toBe(engine.network.epochAt(before.state, 99_999_900))
    expect(engine.network.epochAt(state, 99_999_899)).toBeUndefined()
    expect(state.previousEpoch.nonce).not.toEqual(state.epoch.nonce)
  })
})

describe('a blob', () => {
  test('is named by its hash and its true size, and is never empty', async () => {
    const { engine } = await modelChain(plainPraos)
    const blob = encodeBlob({ transactions: [new Uint8Array(20)] })
    const { id } = unwrap(engine.decode(blob.bytes))
    expect([24, 23].map((size) => blobId({ hash: blob.hash, size }) === id)).toEqual([true, false])
    expect(engine.decode(encodeBlob({ transactions: [] }).bytes).code).toBe('empty-blob')
  })
})

describe('a snapshot', () => {
  test('keeps every stage of the pipeline', async () => {
    const { genesis, extend, engine, members, config } = await modelChain(plainPraos)
    const tip = [1, 101, 201, 301].reduce((parent, slot, index) => {
      const change = members[index].signChange(1, { field: 'stake', stake: BigInt(slot) })
      return extend(parent, slot, { changes: [change] })
    }, genesis)
    const other = await plainPraos.create(config, { crypto: 'modelled' })
    for (const entry of [genesis, tip]) {
      const restored = unwrap(other.restore(engine.snapshot(entry)))
      expect(other.snapshot(restored)).toEqual(engine.snapshot(entry))
      for (const slot of [250, 350, 450, 550]) {
        expect(other.network.epochAt(restored.state, slot)).toEqual(engine.network.epochAt(entry.state, slot))
      }
    }
  })

  test('is refused if damaged, of another version or of another network', async () => {
    const { genesis, engine } = await modelChain(plainPraos)
    const bytes = engine.snapshot(genesis)
    expect(engine.restore(bytes.with(400, bytes[400] ^ 1)).code).toBe('bad-snapshot')
    expect(engine.restore(bytes.slice(0, 20)).code).toBe('bad-snapshot')
    expect(engine.restore(bytes.with(0, 2)).code).toBe('unsupported-version')
    expect((await modelChain(plainPraos, { slotMs: 5 })).engine.restore(bytes).code).toBe('wrong-network')
  })
})
