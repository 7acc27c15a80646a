import { describe, expect, it } from 'vitest'
import { abstention, recordingFault } from '../../src/engine/peras.js'

const mainnet = { expiryRounds: 300, ignoranceRounds: 300, cooldownRounds: 780 }
const voting = { round: 1001, seenRound: 1000, seenInTime: true, extendsSeen: true, recordedRound: 0 }

describe('VR-1', () => {
  it.each([
    ['votes after a certificate of the round before', {}, undefined],
    ['needs that round and no older one', { seenRound: 999 }, 'no-certificate'],
    ['needs it to have come in time', { seenInTime: false }, 'late-certificate'],
    ['needs the block to extend it', { extendsSeen: false }, 'other-fork'],
  ])('%s', (_rule, change, expected) => {
    expect(abstention({ ...voting, ...change }, mainnet)).toBe(expected)
  })
})

describe('VR-2', () => {
  const cooling = { seenRound: 1000, seenInTime: false, extendsSeen: false, recordedRound: 1000 }

  it('votes just in the rounds that are a positive multiple of K after the recorded certificate', () => {
    const rounds = Array.from({ length: 2400 }, (_, at) => 1000 + at)
    expect(rounds.filter((round) => !abstention({ ...cooling, round }, mainnet))).toEqual([1780, 2560, 3340])
  })

  it('waits until the newest certificate is R rounds old', () => {
    expect(abstention({ ...cooling, round: 1780, seenRound: 1480 }, mainnet)).toBeUndefined()
    expect(abstention({ ...cooling, round: 1780, seenRound: 1481 }, mainnet)).toBe('no-certificate')
  })
})

it.each([
  [1300, 999, undefined],
  [1301, 999, 'expired-certificate'],
  [1000, 999, undefined],
  [999, 998, 'future-certificate'],
  [1003, 1000, 'superseded-certificate'],
])('recording round 1000 in round %d after round %d gives %s', (round, recordedRound, expected) => {
  expect(recordingFault({ round, seenRound: 1000, recordedRound }, mainnet)).toBe(expected)
})
