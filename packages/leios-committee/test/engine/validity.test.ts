import { unwrap } from '@quorate/engine-api/basics'
import { blobId } from '@quorate/praos'
import { describe, expect, test } from 'vitest'
import { encodeExtension } from '../../src/engine/messages.js'
import { endorserBlock, leiosChain } from './announcing.js'

describe('a certifying block', () => {
  test.each(['cardano', 'blueprint'])('takes the endorser block as its payload (%s)', async (profile) => {
    const { genesis, announce, certifying, extend, engine } = await leiosChain({ profile, crypto: 'fast' })
    const parent = announce(genesis, 1)
    const restored = unwrap(engine.restore(engine.snapshot(parent)))
    const entry = extend(restored, 15, certifying(parent, [0, 1, 2]))
    expect(entry.payload).toBe(blobId(endorserBlock))
    expect(unwrap(engine.restore(engine.snapshot(entry))).payload).toBe(entry.payload)
  })

  test.each([
    [7000, 15],
    [7001, 16],
  ])('with L_diff of %i ms comes no sooner than slot %i', async (diffusionMs, slot) => {
    const { genesis, announce, certifying, refusal } = await leiosChain({ diffusionMs })
    const parent = announce(genesis, 1)
    const body = certifying(parent, [0, 1, 2])
    expect([refusal(parent, slot - 1, body), refusal(parent, slot, body)]).toEqual([
      'certificate-too-early',
      undefined,
    ])
  })

  test('has no transactions of its own', async () => {
    const { genesis, announce, certifying, refusal } = await leiosChain()
    const parent = announce(genesis, 1)
    for (const payload of [
      { transactions: [new Uint8Array(9)] },
      { transactions: [], execution: Uint8Array.of(1) },
    ]) {
      expect(refusal(parent, 15, { ...certifying(parent, [0, 1, 2]), payload })).toBe(
        'certificate-with-transactions',
      )
    }
  })

  test("certifies only its parent's announcement", async () => {
    const { genesis, announce, extend, certifying, refusal } = await leiosChain()
    const first = announce(genesis, 1)
    const body = certifying(first, [0, 1, 2])
    expect(refusal(extend(first, 2), 30, body)).toBe('nothing-announced')
    expect(refusal(announce(first, 2), 30, body)).toBe('bad-signature')
  })

  test('needs a quorum of all stake, not of the seated stake', async () => {
    const codeWith = async (stakes) => {
      const { genesis, announce, certifying, refusal } = await leiosChain({ stakes, committeeSize: 2 })
      const parent = announce(genesis, 1)
      return refusal(parent, 15, certifying(parent, [0, 1]))
    }
    expect(await codeWith([45n, 30n, 25n])).toBeUndefined()
    expect(await codeWith([45n, 29n, 26n])).toBe('below-quorum')
  })

  test("is judged by the announcing block's committee and parameters", async () => {
    const updates = [{ epoch: 1, quorum: '95%', diffusionMs: 50_000 }]
    const { genesis, announce, certifying, refusal } = await leiosChain({ updates })
    const [before, after] = [announce(genesis, 99), announce(genesis, 100)]
    expect(refusal(before, 113, certifying(before, [0, 1, 2]))).toBeUndefined()
    expect(refusal(after, 156, certifying(after, [0, 1, 2, 3]))).toBe('certificate-too-early')
    expect(refusal(after, 157, certifying(after, [0, 1, 2]))).toBe('below-quorum')
  })

  test('cannot count a key past its last epoch', async () => {
    const { genesis, announce, certifying, refusal } = await leiosChain({
      slotsPerKesPeriod: 100,
      maxKesEvolutions: 1,
    })
    const codes = [299, 300].map((slot) => {
      const parent = announce(genesis, slot)
      return refusal(parent, slot + 14, certifying(parent, [0, 1, 2]))
    })
    expect(codes).toEqual([undefined, 'keyless-signer'])
  })
})

test('an announcement is of 1 byte up to the limit, and an empty extension has one encoding', async () => {
  const { genesis, refusal } = await leiosChain({ maxEndorserBlockBytes: 100 })
  const sized = (size) =>
    refusal(genesis, 1, { extension: encodeExtension({ announcement: { ...endorserBlock, size } }) })
  expect([0, 1, 100, 101].map(sized)).toEqual([
    'announcement-size',
    undefined,
    undefined,
    'announcement-size',
  ])
  expect(refusal(genesis, 1, { extension: Uint8Array.of(0x82, 0xf6, 0xf6) })).toBe('malformed-block')
})

describe('a vote', () => {
  test("gets its seat's weight, and counts until a certificate could be made", async () => {
    const { genesis, announce, voteFor, screen, verified } = await leiosChain()
    const tip = announce(genesis, 1)
    expect(unwrap(verified(screen(voteFor(tip, 1), tip, 14_999))).weight).toBe(30n)
    expect(screen(voteFor(tip, 1), tip, 15_000)).toMatchObject({ kind: 'stale', code: 'election-over' })
  })

  test('that comes too late is dropped without reading its block, which may be in the store by then', async () => {
    const { genesis, announce, voteFor, screen } = await leiosChain()
    const tip = announce(genesis, 1)
    const vote = voteFor(tip, 1)
    Object.defineProperty(tip, 'block', { get: () => expect.unreachable() })
    expect(screen(vote, tip, 15_000)).toMatchObject({ code: 'election-over' })
  })

  test('for an unknown block waits for it', async () => {
    const { genesis, announce, voteFor, screen } = await leiosChain()
    const elsewhere = (await leiosChain()).announce(genesis, 2)
    const verdict = screen(voteFor(elsewhere, 0), announce(genesis, 1), 5000)
    expect(verdict).toMatchObject({ kind: 'early', code: 'unknown-block', needs: elsewhere.header.id })
  })

  test('needs an announcement, a seat and that seat’s signature', async () => {
    const { genesis, announce, extend, voteFor, screen, verified } = await leiosChain({ committeeSize: 3 })
    const [tip, plain] = [announce(genesis, 1), extend(genesis, 2)]
    const codeOf = (vote) => verified(screen(vote, tip, 5000)).code
    expect(codeOf(voteFor(plain, 0))).toBe('nothing-announced')
    expect(codeOf(voteFor(tip, 3))).toBe('unknown-seat')
    expect(codeOf({ ...voteFor(tip, 2), seat: 0 })).toBe('bad-signature')
  })
})
