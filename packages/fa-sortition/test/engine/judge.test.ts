import { unwrap } from '@quorate/engine-api/basics'
import { describe, expect, it } from 'vitest'
import { decodeCertificate, decodeVote, encodeCertificate, encodeVote } from '../../src/index.js'
import { byHand } from './by-hand.js'

const { engine, genesis, extend, vote, certificate, judgeNote, judgeBlock } = await byHand()
const old = extend(genesis, 30)
const young = extend(old, 31)

describe('a note', () => {
  it('must name a block that was L slots old when its round began, or genesis', () => {
    for (const make of [(entry) => vote(1, entry, 0), (entry) => certificate(1, entry)]) {
      expect([genesis, old, young].map((entry) => judgeNote(make(entry), 40).code)).toEqual([
        undefined,
        undefined,
        'block-too-young',
      ])
    }
  })

  it('is early while its block is unknown', () => {
    const unknown = unwrap(judgeBlock(genesis, 5))
    expect(judgeNote(certificate(1, unknown), 40)).toMatchObject({
      kind: 'early',
      code: 'unknown-block',
      needs: unknown.header.id,
    })
  })

  it('that is a vote counts in its round and the next', () => {
    const verdicts = [39, 79, 80, 159, 160].map((slot) => judgeNote(vote(2, old, 0), slot))
    expect(verdicts.map(({ kind, code }) => code && `${kind} ${code}`)).toEqual([
      'stale future-round',
      'early future-round',
      undefined,
      undefined,
      'stale past-round',
    ])
  })

  it('that is a certificate passes from the start of its round, however late', () => {
    const verdicts = [39, 79, 80, 10 ** 9].map((slot) => judgeNote(certificate(2, old), slot))
    expect(verdicts.map(({ kind, code }) => code && `${kind} ${code}`)).toEqual([
      'stale future-round',
      'early future-round',
      undefined,
      undefined,
    ])
  })

  it('may name a block of an earlier epoch than its round', () => {
    expect([8, 400].map((round) => judgeNote(certificate(round, old), 10 ** 9).ok)).toEqual([true, true])
  })

  it('is bound to the nonce of the epoch of its round', () => {
    const [one, other] = [old, young].map((entry) => unwrap(decodeVote(vote(8, entry, 0))))
    expect(judgeNote(encodeVote({ ...one, message: other.message }), 320).code).toBe('bad-signature')
  })

  it.each([
    ['bad-round', { election: 0n }],
    ['bad-round', { election: (1n << 64n) - 1n }],
    ['bad-block-id', { message: new Uint8Array(31) }],
    ['unknown-voter', { voter: 4 }],
  ])('is refused as %s', (code, change) => {
    expect(judgeNote(encodeVote({ ...unwrap(decodeVote(vote(1, old, 0))), ...change }), 40).code).toBe(code)
  })
})

describe('a block', () => {
  it('records a certificate from its own round until A rounds after it', () => {
    const codes = [79, 80, 279, 280].map((slot) => judgeBlock(young, slot, certificate(2, old)).code)
    expect(codes).toEqual(['future-certificate', undefined, undefined, 'expired-certificate'])
  })

  it('records only a newer certificate than its chain has, also after a restore', () => {
    const recorder = unwrap(judgeBlock(young, 120, certificate(2, old)))
    const tip = unwrap(engine.restore(engine.snapshot(unwrap(judgeBlock(recorder, 121)))))
    expect([2, 3].map((round) => judgeBlock(tip, 130, certificate(round, old)).code)).toEqual([
      'superseded-certificate',
      undefined,
    ])
  })

  it('records a certificate of the previous epoch, or of a block on another fork', () => {
    const parent = unwrap(judgeBlock(young, 305))
    expect(judgeBlock(parent, 310, certificate(7, old)).ok).toBe(true)
    expect(judgeBlock(genesis, 50, certificate(1, old)).ok).toBe(true)
  })

  it('is refused with a certificate that is forged, short of the quorum or a vote', () => {
    const valid = unwrap(decodeCertificate(certificate(1, old, [0, 1, 2])))
    const codeWith = (change) => judgeBlock(young, 50, encodeCertificate({ ...valid, ...change })).code
    expect(codeWith({ persistentVoters: Uint8Array.of(0xf0) })).toBe('bad-signature')
    expect(codeWith({ persistentVoters: Uint8Array.of(0xc0) })).toBe('below-quorum')
    expect(judgeBlock(young, 50, vote(1, old, 0)).code).toBe('malformed-certificate')
  })
})
