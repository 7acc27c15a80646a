import { describe, expect, it } from 'vitest'
import { faSortition } from '../../src/index.js'
import { taperedPools } from '../pools.js'

const tapered = taperedPools(30).map(({ stake }) => stake)
const devnet = (stakes, options = {}) =>
  faSortition.devnet({
    seed: new Uint8Array(32),
    publicSeed: true,
    startMs: 0,
    crypto: 'modelled',
    stakes,
    ...options,
  })
const { config } = await devnet(tapered)
const create = (change) => faSortition.create({ ...config, ...change }, { crypto: 'modelled' })

describe('an unsafe quorum', () => {
  it('is refused with the lowest safe quorum and a safe size, and both work', async () => {
    const committeeSize = config.committeeSize - 2
    const error = await create({ committeeSize }).catch((thrown) => thrown)
    expect(error).toMatchObject({ code: 'unsafe-quorum', path: ['quorum'] })
    const [, percent, size] = /at least ([\d.]+)% or a committeeSize of (\d+)/.exec(error.message)
    await create({ committeeSize, quorum: `${percent}%` })
    await create({ committeeSize: Number(size) })
    await expect(create({ committeeSize, quorum: `${(percent - 0.01).toFixed(2)}%` })).rejects.toMatchObject({
      code: 'unsafe-quorum',
    })
  })

  it('is one of at most (1 + adversary) / 2 when every pool is seated', async () => {
    await expect(create({ committeeSize: 31, quorum: '5/8' })).rejects.toThrow(
      /use a quorum of at least 62\.51%$/,
    )
    await create({ committeeSize: 31, quorum: '0.62501' })
  })

  it('depends on the stated adversary and failure probability', async () => {
    for (const change of [{ adversary: '0.4' }, { failureProbability: '2^-64' }]) {
      await expect(create(change)).rejects.toMatchObject({ code: 'unsafe-quorum' })
    }
  })
})

describe('a devnet', () => {
  it('has the smallest committee that is safe', async () => {
    expect(config.committeeSize).toBeLessThan(tapered.length)
    for (let committeeSize = 1; committeeSize < config.committeeSize; committeeSize++) {
      await expect(create({ committeeSize })).rejects.toMatchObject({ code: 'unsafe-quorum' })
    }
  })

  it('takes a wanted size only if it is safe', async () => {
    expect(await devnet(tapered, { committeeSize: 28 })).toMatchObject({
      config: { committeeSize: 28 },
      remarks: [],
    })
    const small = await devnet(tapered, { committeeSize: 3 })
    expect([small.config.committeeSize, small.remarks[0]]).toEqual([
      config.committeeSize,
      expect.stringContaining('of 3 is not safe'),
    ])
  })

  it('that is too small for a safe lottery seats every pool, and says so', async () => {
    expect(await devnet(Array(9).fill(1n))).toMatchObject({
      config: { committeeSize: 10 },
      remarks: [expect.stringContaining('Every pool has a persistent seat')],
    })
  })

  it.each([1, 20, 200, 2000, 600_000])('has valid periods at a block every %d ms', async (blockMs) => {
    const { roundSlots, slotMs } = (await devnet([1n, 1n], { blockMs })).config
    expect(roundSlots * slotMs).toBeGreaterThanOrEqual(Math.max(1000, 2 * blockMs))
  })
})

it.each([
  ['minBlockAgeSlots', { minBlockAgeSlots: 120 }, { minBlockAgeSlots: 121 }],
  ['epochSlots', { epochSlots: 200 }, { epochSlots: 199 }],
  ['failureProbability', { failureProbability: 0.1 }, { failureProbability: 0.11 }],
  ['adversary', { adversary: '1%' }, { adversary: undefined }],
])('the setting %s is checked at its limit', async (name, allowed, refused) => {
  await create(allowed)
  await expect(create(refused)).rejects.toMatchObject({ code: 'bad-settings', path: [name] })
})
