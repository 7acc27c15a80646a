// QUORATE_SOAK_KILLS=50 runs the long form, and QUORATE_SOAK_SEED repeats a run's choices.
import { setTimeout as sleep } from 'node:timers/promises'
import { fromId } from '@quorate/engine-api'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { engineNames } from '../../src/engines.js'
import { loadNetwork } from '../../src/network/load.js'
import { agreeAt, createCluster, until } from './cluster.js'

const kills = Number(process.env.QUORATE_SOAK_KILLS ?? 3)
const seed = Number(process.env.QUORATE_SOAK_SEED ?? 1)
const verbose = ['--log-level', 'trace']

/** The turns in which one key signed two different things, over all that any process ever verified. */
function doubleSignatures(engine, lives) {
  const signed = new Map()
  const record = (turn, what) => turn && signed.set(turn, (signed.get(turn) ?? new Set()).add(what))
  for (const { turn, digest } of lives.flatMap((life) => life.logs('note'))) record(turn, digest)
  const blocks = new Map(lives.flatMap((life) => life.logs('block')).map(({ id, bytes }) => [id, bytes]))
  const wires = [...blocks.values()].map((bytes) => engine.decode(fromId(bytes)).value)
  const entries = new Map([[engine.genesis.header.id, engine.genesis]])
  for (const { header, block } of wires.sort((one, other) =>
    Number(one.header.height - other.header.height),
  )) {
    const { value, turn } = engine.apply(entries.get(header.parent), block)
    entries.set(header.id, value)
    record(turn, header.id)
  }
  return [...signed].filter(([, things]) => things.size > 1).map(([turn]) => turn)
}

/** Every block that these processes logged as final must be in the node's chain. */
async function expectFinalBlocksKept(node, finals) {
  for (const { height, id } of finals) {
    expect((await node.call('quorate_block', { height }))?.id, `height ${height}`).toBe(id)
  }
}

test.each(engineNames)(
  `%s survives ${kills} kill -9 with seed ${seed}`,
  { timeout: 400_000 + kills * 90_000 },
  async (name) => {
    // A short rollback limit makes blocks final on engines that have no finality of their own.
    const net = await createCluster(name, { blockMs: 400, edit: { limits: { rollbackBlocks: 10 } } })
    const nodes = await net.startAll(verbose)
    const lives = [...nodes]
    await until('each has a final block', () => nodes.every((node) => node.logs('final').length > 0))
    const choices = fc.record({ victim: fc.nat(3), pauseMs: fc.nat(1500) })
    for (const { victim, pauseMs } of fc.sample(fc.noBias(choices), { seed, numRuns: kills })) {
      await nodes[victim].call('quorate_submit', { text: `before life ${lives.length}` })
      await sleep(pauseMs)
      expect(await nodes[victim].stop('SIGKILL')).toBe('SIGKILL')
      const finals = lives.filter(({ index }) => index === victim).flatMap((life) => life.logs('final'))
      nodes[victim] = await net.start(victim, verbose)
      lives.push(nodes[victim])
      // The height at start is from the disk alone, before any peer could have repaired it.
      expect(nodes[victim].height).toBeGreaterThanOrEqual(finals.at(-1).height)
      await expectFinalBlocksKept(nodes[victim], finals.slice(-20))
    }

    const heights = await Promise.all(nodes.map(async (node) => (await node.status()).height))
    await agreeAt(nodes, Math.max(...heights) + 2)
    const finals = new Map(lives.flatMap((life) => life.logs('final')).map((block) => [block.id, block]))
    await agreeAt(nodes, Math.max(...[...finals.values()].map(({ height }) => height)))
    for (const node of nodes) await expectFinalBlocksKept(node, [...finals.values()])
    expect(await Promise.all(nodes.map((node) => node.stop()))).toEqual([0, 0, 0, 0])
    expect(doubleSignatures((await loadNetwork(net.path)).engine, lives)).toEqual([])
    expect(
      lives.flatMap((life) => [
        ...life.logs('refused'),
        ...life.logs('peer-dropped'),
        ...life.logs('halted'),
      ]),
    ).toEqual([])
  },
)
