import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  advanceRegistry,
  amendRegistry,
  keyStamp,
  latestPool,
  openRegistry,
  parsePoolId,
  poolIdToBech32,
  rankPools,
  takeSnapshot,
} from '../../src/stake/index.js'

const id = (number) => number.toString(16).padStart(56, '0')
const pool = (number, stake) => ({ poolId: id(number), stake })
const refusal = (code) => expect.objectContaining({ code })

describe('pool ids', () => {
  const poolId = 'ab'.repeat(28)
  const bech32 = poolIdToBech32(poolId)

  test.each([poolId.toUpperCase(), `0x${poolId}`, `\\x${poolId}`, bech32, bech32.toUpperCase()])(
    '%s has the one spelling',
    (text) => expect(parsePoolId(text)).toBe(poolId),
  )

  test.each(['', poolId.slice(2), `${poolId}00`, `g${poolId.slice(1)}`, bech32.replace(/1./, '1q')])(
    '"%s" is refused',
    (text) => expect(() => parsePoolId(text)).toThrow(refusal('bad-pool-id')),
  )
})

describe('ranking', () => {
  test('is by stake descending, then id ascending, whatever the order given', () => {
    const ranked = [pool(9, 2n ** 60n + 1n), pool(1, 2n ** 60n), pool(2, 5n), pool(16, 5n), pool(0, 0n)]
    const orders = fc.shuffledSubarray(ranked, { minLength: ranked.length })
    fc.assert(
      fc.property(orders, (pools) => void expect(rankPools(pools)).toEqual(ranked)),
      { seed: 1 },
    )
  })

  test.each([
    ['repeated-pool', [pool(1, 1n), pool(1, 2n)]],
    ['bad-stake', [pool(1, -1n)]],
    ['bad-stake', [pool(1, 2n ** 64n)]],
    ['bad-stake', [pool(1, 1)]],
    ['bad-pool-id', [{ poolId: 'AB'.repeat(28), stake: 1n }]],
  ])('refuses with %s', (code, pools) => expect(() => rankPools(pools)).toThrow(refusal(code)))
})

describe('the snapshot pipeline', () => {
  const genesis = openRegistry(5, takeSnapshot([pool(1, 10n)]))
  const amend = (registry, ...pools) => amendRegistry(registry, pools, (_draft, each) => each)
  const amended = amend(genesis, pool(1, 7n), pool(2, 1n), pool(2, 2n))

  test('a change serves from the second boundary, and alters no earlier registry', () => {
    expect([5, 6, 7, 900].map((epoch) => advanceRegistry(amended, epoch).active.totalStake)).toEqual([
      10n,
      10n,
      9n,
      9n,
    ])
    expect(amended.pending.poolCount).toBe(2)
    expect(latestPool(genesis, id(1)).stake).toBe(10n)
  })

  test('a long run of single changes keeps the latest of each, and copies a few entries for each', () => {
    const latest = new Map(genesis.next.pools)
    const layers = new Set<ReadonlyMap<string, unknown>>()
    let registry = genesis
    for (let step = 0; step < 2000; step++) {
      const changed = { poolId: (step ** 2 % 1999).toString(16).padStart(56, 'f'), stake: BigInt(step) }
      registry = amend(registry, changed)
      latest.set(changed.poolId, changed)
      for (const layer of registry.pending.layers) layers.add(layer)
    }
    expect([...latest.keys()].map((poolId) => latestPool(registry, poolId))).toEqual([...latest.values()])
    expect(advanceRegistry(registry, 7).active.pools).toEqual(latest)
    expect([...layers].reduce((total, { size }) => total + size, 0)).toBeLessThan(2000 * 16)
  })

  test('one leap gives what single steps give', () => {
    const later = amend(advanceRegistry(amended, 6), pool(3, 4n))
    expect(advanceRegistry(later, 9)).toEqual([7, 8, 9].reduce(advanceRegistry, later))
  })

  test('a key ages from this epoch for a new pool, and from the next for an update', () => {
    expect([keyStamp(genesis, id(2)), keyStamp(genesis, id(1))]).toEqual([5, 6])
  })

  test('time does not run backwards', () => {
    expect(() => advanceRegistry(genesis, 4)).toThrow(refusal('bad-epoch'))
  })
})
