import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  assessCommittee,
  findStanding,
  fraction,
  loadBls,
  maxSeats,
  proveKey,
  selectCommittee,
} from '../src/rules.js'
import { failsWith, network, poolId, quorum } from './fixtures.js'

const bls = await loadBls('modelled')
const bare = (stakes) => stakes.map((stake, index) => ({ poolId: poolId(index), stake: BigInt(stake) }))
const seatedIds = (pools, size) =>
  selectCommittee(undefined, pools, { size, quorum }).seats.map((seat) => seat.poolId)

describe('selection', () => {
  test('seats the top N by stake, ties by ascending pool id, in any input order', () => {
    const pools = bare([5, 9, 5, 1, 5])
    expect(seatedIds(pools, 3)).toEqual([1, 0, 2].map(poolId))
    expect(seatedIds(pools.toReversed(), 3)).toEqual([1, 0, 2].map(poolId))
  })

  test('seats every pool when there are fewer than N, zero stake included, and none when N is 0', () => {
    expect(seatedIds(bare([0, 3]), 900)).toEqual([1, 0].map(poolId))
    expect(seatedIds(bare([0, 3]), 0)).toEqual([])
  })

  test('seats up to 65,536 pools and no more', () => {
    const pools = bare(new Array(maxSeats + 1).fill(1))
    expect(seatedIds(pools, maxSeats)).toHaveLength(65_536)
    expect(() => seatedIds(pools, maxSeats + 1)).toThrow(failsWith('bad-parameter'))
  })

  test('the quorum is an exact share of all active stake, not of seated stake', () => {
    const pools = bare([2n ** 60n + 1n, 2n ** 60n])
    expect(selectCommittee(undefined, pools, { size: 1, quorum })).toMatchObject({
      totalStake: 2n ** 61n + 1n,
      seatedStake: 2n ** 60n + 1n,
      quorumStake: 3n * 2n ** 59n + 1n,
    })
  })

  test('a keyless seat keeps its weight and says why it has no key', () => {
    const { pools, signers } = network(bls, [50, 40, 30, 20, 10])
    pools[0].key = undefined
    pools[1].key.proof = pools[2].key.proof
    pools[2].key = proveKey(signers[2], 'blueprint')
    pools[4].key.registeredEpoch = 1
    const committee = selectCommittee(bls, pools, { size: 5, quorum, epoch: 21 })
    expect(committee.seats.map((seat) => seat.keyless)).toEqual([
      'none',
      'bad-proof',
      'other-profile',
      'expired',
      undefined,
    ])
    expect(committee).toMatchObject({ seatedStake: 150n, keyedStake: 10n, keys: [pools[4].key.publicKey] })
  })

  test('a key counts while epoch < registered + maxKeyAge', () => {
    const { pools } = network(bls, [1])
    pools[0].key.registeredEpoch = 10
    const seatIn = (epoch) =>
      selectCommittee(bls, pools, { size: 1, quorum, epoch, maxKeyAgeEpochs: 5 }).seats[0]
    expect(seatIn(14)).toMatchObject({ keyless: undefined, lastEpoch: 14 })
    expect(seatIn(15)).toMatchObject({ keyless: 'expired', publicKey: undefined, lastEpoch: 14 })
  })

  test.each([
    [{ size: 1.5 }, 'bad-parameter'],
    [{ quorum: fraction(5n, 4n) }, 'bad-parameter'],
    [{ quorum: 0.75 }, 'bad-parameter'],
    [{ epoch: -1 }, 'bad-parameter'],
    [{ maxKeyAgeEpochs: 0 }, 'bad-parameter'],
    [{ profile: 'toString' }, 'bad-profile'],
  ])("a caller's mistake throws: %o", (change, code) => {
    expect(() => selectCommittee(bls, bare([1]), { size: 1, quorum, ...change })).toThrow(failsWith(code))
  })

  test('a key that is overwritten after its proof was checked does not take the seat', () => {
    const { pools } = network(bls, [2, 1])
    const proved = pools[0].key.publicKey.slice()
    const { seats, keys } = selectCommittee(bls, pools, { size: 1, quorum })
    pools[0].key.publicKey.set(pools[1].key.publicKey)
    expect([seats[0].publicKey, keys]).toEqual([proved, [proved]])
  })

  test('keys cannot be seated unchecked', () => {
    expect(() => seatedIds(network(bls, [1]).pools, 1)).toThrow(failsWith('bad-parameter'))
  })
})

describe('standing', () => {
  test('the distance from the cut-off is exact to one lovelace, ties included', () => {
    const stakes = fc.array(fc.nat(6), { minLength: 2, maxLength: 7 })
    fc.assert(
      fc.property(stakes, fc.nat(), fc.integer({ min: 1, max: 7 }), (drawn, pick, size) => {
        const own = pick % drawn.length
        const seatedWith = (change) =>
          seatedIds(bare(drawn.with(own, drawn[own] + Number(change))), size).includes(poolId(own))
        const { seat, stake, stakeToSpare, stakeNeeded } = findStanding(undefined, bare(drawn), {
          poolId: poolId(own),
          size,
        })
        expect(seat ?? -1).toBe(seatedIds(bare(drawn), size).indexOf(poolId(own)))
        if (seat === undefined)
          expect([seatedWith(stakeNeeded), seatedWith(stakeNeeded - 1n)]).toEqual([true, false])
        else
          expect([seatedWith(-stakeToSpare), stakeToSpare < stake && seatedWith(-stakeToSpare - 1n)]).toEqual(
            [true, false],
          )
      }),
      { seed: 1, numRuns: 300 },
    )
  })

  test("gives an unseated pool's key state, and refuses an unknown pool", () => {
    const { pools } = network(bls, [2, 1])
    expect(findStanding(bls, pools, { poolId: poolId(1), size: 1, epoch: 3 })).toMatchObject({
      rank: 1,
      lastEpoch: 20,
    })
    expect(() => findStanding(bls, pools, { poolId: poolId(2), size: 1 })).toThrow(failsWith('unknown-pool'))
  })
})

describe('assessment', () => {
  const stakes = [400, 350, 100, 100, 50]
  const assess = (pools, options) =>
    assessCommittee(bls, pools, { quorum, offline: fraction(1n, 10n), epoch: 5, ...options })
  const codes = ({ findings }) => findings.map(({ level, code }) => `${level} ${code}`)

  test('a size that cannot reach the quorum is an error, and one that just can has no headroom', () => {
    expect(codes(assess(bare(stakes), { size: 1 }))).toEqual(['error size-below-quorum', 'info no-keys'])
    const tight = assess(bare(stakes), { size: 2 })
    expect(codes(tight)).toEqual(['warning no-headroom', 'info no-keys'])
    expect(tight).toMatchObject({
      headroom: -75n,
      smallestSize: 2,
      smallestSizeWithOffline: 3,
      toleratedOffline: fraction(0n),
    })
  })

  test('a sound committee has no findings', () => {
    const sound = assess(network(bls, stakes).pools, { size: 3 })
    expect(sound).toMatchObject({ findings: [], headroom: 15n, toleratedOffline: fraction(100n, 850n) })
  })

  test('keyless stake does not help, and the smallest size looks past the cut-off', () => {
    const { pools } = network(bls, stakes)
    pools[2].key = undefined
    expect(assess(pools, { size: 2 })).toMatchObject({ smallestSize: 2, smallestSizeWithOffline: 4 })
    pools[1].key = undefined
    const lapsed = assess(pools, { size: 5 })
    expect(codes(lapsed)).toEqual(['error keys-below-quorum', 'info no-key'])
    expect([lapsed.smallestSize, lapsed.toleratedOffline]).toEqual([undefined, undefined])
  })

  test('proofs beyond the cut-off are checked only as far as the smallest size needs', () => {
    const { pools } = network(bls, [...new Array(100).fill(1000), ...new Array(400).fill(1)])
    pools[70].key.proof = pools[0].key.proof
    const checked = new Set()
    const verify = (checks) => {
      for (const { message } of checks) checked.add(message)
      return bls.verify(checks)
    }
    const options = { size: 10, quorum, offline: fraction(1n, 10n) }
    expect(assessCommittee({ ...bls, verify }, pools, options)).toMatchObject({
      smallestSize: 77,
      smallestSizeWithOffline: 85,
    })
    expect(checked.size).toBeLessThan(150)
  })

  test('each fault of a key is reported with its seats', () => {
    const { pools, signers } = network(bls, [1000, 1, 1, 1, 1, 1, 1, 1, 1])
    for (const [index, registeredEpoch] of [4, 3, 1, 22, 4, 4, 4, undefined, 21].entries()) {
      pools[index].key.registeredEpoch = registeredEpoch
    }
    pools[4].key = pools[0].key
    pools[5].key.proof = pools[0].key.proof
    pools[6].key = proveKey(signers[6], 'blueprint')
    const { findings } = assess(pools, { size: 9, epoch: 22 })
    expect(Object.fromEntries(findings.map(({ code, seats }) => [code, seats]))).toEqual({
      'bad-proof': [5],
      'other-profile': [6],
      expired: [2],
      expiring: [1],
      'key-too-new': [3],
      'repeated-key': [0, 4],
      'expiry-unjudged': [7],
    })
  })
})
