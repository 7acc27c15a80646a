import { expect, test } from 'vitest'
import { BallotBox, decodeBitfield, encodeBitfield, loadBls } from '../../src/bls/index.js'
import { signed, signerOf } from './fixtures.js'

const bls = await loadBls('modelled')
const good = signed(signerOf(bls, 1), Uint8Array.of(1))
const bad = { ...good, message: Uint8Array.of(2) }
const ballot = (seat, weight) => ({ seat, weight, signature: good.signature })

test('a queued vote adds to the claimed weight only, once per seat', () => {
  const box = new BallotBox(bls)
  box.add(ballot(0, 5n), [good])
  box.add(ballot(0, 7n), [bad])
  box.add(ballot(1, 10n))
  expect([box.weight, box.claimedWeight, box.has(0)]).toEqual([10n, 17n, false])
  box.settle()
  expect([box.weight, box.claimedWeight, box.size]).toEqual([15n, 15n, 2])
  expect(box.ballots().map(({ seat }) => seat)).toEqual([0, 1])
})

test('a vote counts only if all of its checks hold, and a seat only once', () => {
  const forged = []
  const box = new BallotBox(bls, ({ seat }) => forged.push(seat))
  box.add(ballot(0, 1n), [good, bad])
  box.add(ballot(1, 2n), [good, good])
  box.add(ballot(1, 2n))
  expect(box.claimedWeight).toBe(3n)
  box.settle()
  expect([forged, box.weight, box.add(ballot(1, 2n))]).toEqual([[0], 2n, false])
})

test('a flood of forgeries is verified as it comes, and does not take the seat', () => {
  let forged = 0
  const box = new BallotBox(bls, () => forged++)
  for (let count = 0; count < 1025; count++) box.add(ballot(0, 1n), [bad])
  expect(forged).toBe(1024)
  box.add(ballot(0, 1n), [good])
  box.settle()
  expect([forged, box.weight]).toEqual([1025, 1n])
})

test('seat 0 is the high bit of the first byte', () => {
  expect(encodeBitfield([0, 2], 8)).toEqual(Uint8Array.of(0xa0))
  expect(encodeBitfield([8], 9)).toEqual(Uint8Array.of(0, 0x80))
  expect(decodeBitfield(Uint8Array.of(0xa0, 0x01))).toEqual([0, 2, 15])
  expect(() => encodeBitfield([9], 9)).toThrow('a marked seat exists')
})
