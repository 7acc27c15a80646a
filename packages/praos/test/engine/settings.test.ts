import { parseSettings, wholeNumber } from '@quorate/engine-api/settings'
import { describe, expect, test } from 'vitest'
import { parametersIn, parameterUpdates, share } from '../../src/index.js'
import { devnetOptions, modelChain, plainPraos } from '../model-chain.js'

const devnet = (options) =>
  plainPraos.devnet({ ...devnetOptions, stakes: [1n, 2n], crypto: 'modelled', ...options })

describe('a new network', () => {
  test('with secret keys draws in every slot and has fixed stake', async () => {
    const { config, keys } = await devnet({ publicSeed: false })
    expect(config).toMatchObject({ slotsPerDraw: 1, selfDeclaredStake: false })
    expect(keys[0].publicSeed).toBeUndefined()
    const closed = await devnet({ publicSeed: false, stakes: [1n, 0n] })
    expect(closed.remarks).toEqual([expect.stringContaining('only follow')])
    const open = await devnet({ publicSeed: false, settings: { selfDeclaredStake: true } })
    expect(open.remarks).toEqual([expect.stringContaining('anyone')])
  })

  test.each([20, 200, 2000, 20_000])('has a block every %i ms when asked', async (blockMs) => {
    const { config } = await devnet({ blockMs })
    expect(
      (await plainPraos.create(JSON.parse(JSON.stringify(config)), { crypto: 'modelled' })).blockMs,
    ).toBe(blockMs)
  })

  test('is the same on the fast and the portable back end', async () => {
    expect(await devnet({ crypto: 'portable' })).toEqual(await devnet({ crypto: 'fast' }))
  })

  test.each([
    [{ settings: { slots: 1 } }, 'slots: is not a known key'],
    [{ settings: { activeSlotCoefficient: '21/20' } }, 'activeSlotCoefficient: expected a share'],
    [{ settings: { activeSlotCoefficient: 0 } }, 'activeSlotCoefficient: expected a share'],
    [{ stakes: [0n] }, 'pools: expected some pool to have stake'],
    [{ stakes: [2n ** 64n] }, 'pools[0].stake: expected a stake below 2^64'],
    [{ blockMs: 0 }, 'blockMs: expected a whole number'],
  ])('is refused with the place of the fault (%#)', async (options, message) => {
    await expect(devnet(options)).rejects.toThrow(message)
  })
})

test('genesis is refused with a repeated pool, a bad pool key or a bad proof', async () => {
  const { config } = await devnet()
  const [first, second] = config.pools
  const withSecond = (pool) => plainPraos.create({ ...config, pools: [first, pool] }, { crypto: 'modelled' })
  const votingKey = { ...second.votingKey, proof: first.votingKey.proof }
  await expect(withSecond(first)).rejects.toThrow('pools[1].poolKey: belongs to an earlier pool')
  await expect(withSecond({ ...second, poolKey: '00'.repeat(96) })).rejects.toThrow(
    'pools[1].poolKey: is not',
  )
  await expect(withSecond({ ...second, votingKey })).rejects.toThrow('pools[1].votingKey: the proof')
})

test('keys of another kind are refused without being shown', async () => {
  const { engine } = await modelChain(plainPraos)
  expect(() => engine.identify('5ec7e7')).toThrow(
    expect.objectContaining({ code: 'bad-keys', message: expect.not.stringContaining('5ec7e7') }),
  )
})

test('a parameter update holds from its epoch until a later one replaces it', () => {
  const schema = parameterUpdates({ size: wholeNumber(1), quorum: share })
  const updates = parseSettings(schema, [
    { epoch: 2, size: 5 },
    { epoch: 4, quorum: 0.5 },
  ])
  expect([1, 2, 4].map((epoch) => parametersIn(epoch, { size: 9, quorum: null }, updates))).toEqual([
    { size: 9, quorum: null },
    { size: 5, quorum: null },
    { size: 5, quorum: { numerator: 1n, denominator: 2n } },
  ])
  expect(() => parseSettings(schema, [{ epoch: 2 }, { epoch: 2 }])).toThrow('a later epoch')
})
