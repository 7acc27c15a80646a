import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { checkScenario } from '@quorate/engine-api/simulator'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { engineNames, loadEngine } from '../../src/engines.js'
import { drawScenario } from '../../src/fuzz/draw.js'
import { formatScenario } from '../../src/scenario/write.js'
import { quorate, scratch } from '../quorate.js'

const toy = new URL('../../../../examples/toy-engine/index.js', import.meta.url).href

/** A folder with the toy engine in it, some of whose methods are replaced. */
function folderWith(changes) {
  const cwd = scratch()
  const source = `import { roundRobin as toy } from '${toy}'
    const verify = (checks) => checks.map(() => true)
    export default { ...toy, create: async (config) => ({ ...(await toy.create(config)), verify, ${changes} }) }`
  writeFileSync(join(cwd, 'engine.mjs'), source)
  return cwd
}

test.each(engineNames)(
  '%s passes its first two dozen seeds',
  async (engine) => {
    const cwd = scratch()
    const { code, json } = await quorate(['fuzz', '--engine', engine, '--seeds', '24', '--json'], { cwd })
    expect(json()).toMatchObject({ seeds: 24, failures: [] })
    expect([code, readdirSync(cwd)]).toEqual([0, []])
  },
  300_000,
)

test.each(engineNames)(
  'every draw for %s is a sound scenario that survives being written',
  async (engine) => {
    const factory = await loadEngine(engine)
    const scenarios = Array.from({ length: 150 }, (_, seed) =>
      checkScenario(drawScenario(factory, seed, 'modelled')),
    )
    for (const scenario of scenarios.slice(0, 10)) expect(parse(formatScenario(scenario))).toEqual(scenario)
    expect(new Set(scenarios.map(({ nodes }) => nodes))).toEqual(new Set([4, 5, 6, 7, 8, 9, 10]))
    expect(scenarios.every(({ committeeSize, nodes }) => committeeSize < nodes)).toBe(true)
    // All 18 kinds of step but `heal`, since each drawn fault ends by itself.
    expect(new Set(scenarios.flatMap(({ steps }) => steps.map((step) => step.do))).size).toBe(17)
  },
)

test('a failure is shrunk to a file, which replay reproduces exactly', async () => {
  const cwd = folderWith("breakTie() { throw new Error('no ties, please') }")
  const args = ['fuzz', '--engine', './engine.mjs', '--seeds', '50', '--max-failures', '1', '--json']
  const fuzzed = await quorate(args, { cwd })
  const { seeds, failures } = fuzzed.json()
  const [{ file, stack: _stack, ...failure }] = failures
  expect([fuzzed.code, failures.length, seeds]).toEqual([1, 1, failure.seed])
  expect(failure).toMatchObject({ code: 'exception', detail: 'no ties, please' })
  const replayed = await quorate(['replay', file, '--engine', './engine.mjs', '--json'], { cwd })
  expect(replayed.code).toBe(1)
  expect(replayed.json().failures[0]).toMatchObject(failure)
  expect(replayed.json().trace.filter(({ text }) => /^>> \w+:/.test(text)).length).toBeLessThanOrEqual(3)
})

test('an engine that never returns is ended and reported', async () => {
  const cwd = folderWith('apply() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0) }')
  const { code, stdout } = await quorate(
    ['fuzz', '--engine', './engine.mjs', '--seeds', '1', '--timeout', '1'],
    { cwd },
  )
  expect([code, stdout]).toEqual([1, expect.stringContaining('Seed 1: timeout')])
})

test('an unknown engine is refused before any seed is tried', async () => {
  const { code, stderr } = await quorate(['fuzz', '--engine', 'raft'])
  expect([code, stderr]).toEqual([2, expect.stringContaining('Built-in engines')])
})
