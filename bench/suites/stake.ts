// Stake files, the registry and the Praos base, at mainnet's size and at ten times that.
import { randomBytes, randomInt } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Crypto, present, unwrap } from '@quorate/engine-api/basics'
import { advanceEpoch, committeeOf, createKeyRegistry, leios, updateStake } from '@quorate/leios-committee'
import { Member } from '@quorate/praos'
import { loadBls } from '@quorate/praos/bls'
import { fraction } from '@quorate/praos/exact'
import { type Pool, poolIdToBech32, rankPools } from '@quorate/praos/stake'
import { readStake } from '../../apps/harness/src/stake/read.js'
import { scratch } from '../command.js'
import { costRatio, interleave, type Row, type Suite, widthRow } from '../measure.js'

const mainnetPools = 2800

function drawPools(count: number): Pool[] {
  return Array.from({ length: count }, () => ({
    poolId: randomBytes(28).toString('hex'),
    stake: BigInt(randomInt(1, 2 ** randomInt(20, 47))),
  }))
}

const formats: Record<string, (pools: readonly Pool[]) => string> = {
  CSV: (pools) => `pool_id,stake\n${pools.map(({ poolId, stake }) => `${poolId},${stake}\n`).join('')}`,
  'CSV with bech32 ids': (pools) =>
    `pool_id,stake\n${pools.map(({ poolId, stake }) => `${poolIdToBech32(poolId)},${stake}\n`).join('')}`,
  'stake-snapshot': (pools) =>
    `{"pools":{${pools.map(({ poolId, stake }) => `"${poolId}":{"stakeMark":${stake},"stakeSet":${stake},"stakeGo":${stake}}`)}}}`,
}

async function* readingRows(folder: string): AsyncIterable<Row> {
  const write = (text: string): string => {
    const path = join(folder, randomBytes(8).toString('hex'))
    writeFileSync(path, text)
    return path
  }
  for (const [format, spell] of Object.entries(formats)) {
    yield widthRow(`Stake: read ${format}, # pools`, mainnetPools, (size) => {
      const stake = write(spell(drawPools(size)))
      return () => () => readStake({ stake })
    })
  }
  const stake = write(present(formats.CSV)(drawPools(mainnetPools)))
  const split = (): unknown =>
    readFileSync(stake, 'utf8')
      .split('\n')
      .slice(1)
      .map((line) => BigInt(line.split(',')[1] ?? 0))
  const times = await interleave({ ours: () => () => readStake({ stake }), baseline: () => split })
  yield costRatio({
    name: `Stake: read CSV, ${mainnetPools} pools`,
    ...times,
    against: 'split and BigInt, unchecked',
  })
}

async function* registryRows(): AsyncIterable<Row> {
  const bls = await loadBls()
  yield widthRow('Stake: check and rank, # pools', mainnetPools, (size) => () => {
    const pools = drawPools(size)
    return () => rankPools(pools)
  })
  yield widthRow(
    'Leios registry: restake all, cross two epochs, seat, # pools',
    mainnetPools,
    (size) => () => {
      const pools = drawPools(size)
      const registry = createKeyRegistry(bls, pools, { size: 900, quorum: fraction(3n, 4n) })
      return () => committeeOf(advanceEpoch(updateStake(registry, pools), 2))
    },
  )
  yield widthRow('Leios registry: restake one at a time, # pools', mainnetPools, (size) => () => {
    const pools = drawPools(size)
    const registry = createKeyRegistry(bls, pools, { size: 900, quorum: fraction(3n, 4n) })
    return () => pools.reduce((latest, pool) => updateStake(latest, [pool]), registry)
  })
}

/** A network in which every pool leads every slot. */
function devnet(size: number, crypto: Crypto): ReturnType<typeof leios.devnet> {
  const stakes = drawPools(size).map(({ stake }) => stake)
  const settings = { activeSlotCoefficient: 1, slotsPerDraw: 1 }
  return leios.devnet({ seed: randomBytes(32), publicSeed: true, stakes, startMs: 0, crypto, settings })
}

async function* engineRows(crypto: Crypto, usual: number): AsyncIterable<Row> {
  yield widthRow(`Praos (${crypto}): check genesis, # pools`, usual, async (size) => {
    const { config } = await devnet(size, crypto)
    return () => () => leios.create(config, { crypto })
  })
  const { config, keys } = await devnet(usual, crypto)
  const engine = await leios.create(config, { crypto })
  const leader = new Member((await leios.create(config, { crypto })).network, present(keys[0]))
  const payload = { transactions: Array.from({ length: 400 }, () => randomBytes(220)) }
  let slot = 0
  const forge = (): Uint8Array =>
    leader.forge(engine.genesis, ++slot, { extension: new Uint8Array(), changes: [], payload })
  const checksOf = (bytes: Uint8Array): Parameters<typeof engine.verify>[0] => {
    const wire = unwrap(engine.decode(bytes))
    const applied = wire.kind === 'block' ? engine.apply(engine.genesis, wire.block) : undefined
    return present(applied?.ok ? applied.unverified : undefined, 'the block is valid')
  }
  const times = await interleave(
    {
      ours: () => {
        const bytes = forge()
        return () => engine.verify(checksOf(bytes))
      },
      baseline: () => {
        const checks = checksOf(forge())
        return () => engine.verify(checks)
      },
    },
    20,
  )
  yield costRatio({ name: `Praos (${crypto}): import a full block`, ...times, against: 'its two signatures' })
}

export const rows: Suite = async function* () {
  yield* readingRows(scratch())
  yield* registryRows()
  yield* engineRows('fast', 75)
  yield* engineRows('portable', 10)
  yield widthRow('Praos: restore a snapshot and store it again, # pools', mainnetPools, async (size) => {
    const engine = await leios.create((await devnet(size, 'modelled')).config, { crypto: 'modelled' })
    const snapshot = engine.snapshot(engine.genesis)
    return () => () => engine.snapshot(unwrap(engine.restore(snapshot)))
  })
}
