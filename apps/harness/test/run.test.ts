import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { drawStakes, mainnetShapedStakes } from '../src/simulation/stake.js'
import { quorate, scratch } from './quorate.js'

const toy = fileURLToPath(new URL('../../../examples/toy-engine', import.meta.url))
const small = ['--nodes', '4', '--duration', '3m']

test('the default comparison has four growing chains, certificates, lottery votes and no violation', async () => {
  const { code, json } = await quorate(['compare', '--json', '--crypto', 'modelled', '--duration', '15m'])
  const { runs } = json()
  expect(code).toBe(0)
  expect(runs.map(({ engine }) => engine)).toEqual(['clique', 'leios', 'fa-sortition', 'admission'])
  for (const run of runs) {
    expect(run.violations).toEqual([])
    expect(run.height).toBeGreaterThan(20)
    expect(run.transactions).toBeGreaterThan(500)
    expect(run.certificateBytes > 0).toBe(run.engine !== 'clique')
  }
  expect(runs[2].reports['lottery-votes-certified']).toBeGreaterThan(0)
  expect(runs[3]).toMatchObject({ validators: 32, nodes: 40, finality: true, deepestReorg: 0 })
}, 600_000)

test('a seed gives the same digest on the fast and the portable back end, and another seed does not', async () => {
  const compare = async (...options) =>
    (await quorate(['compare', ...small, '--json', ...options])).json().runs
  const [fast, portable, other] = [
    await compare(),
    await compare('--crypto', 'portable'),
    await compare('--seed', '2'),
  ]
  expect([...fast, ...portable].map(({ crypto }) => crypto)).toEqual([
    ...Array(4).fill('fast'),
    ...Array(4).fill('portable'),
  ])
  expect(portable.map(({ digest }) => digest)).toEqual(fast.map(({ digest }) => digest))
  expect(new Set([...fast, ...other].map(({ digest }) => digest)).size).toBe(8)
}, 600_000)

test('an engine runs from a module, with ranges over seeds', async () => {
  const run = (
    await quorate(['run', '--engine', toy, ...small, '--seeds', '3', '--seed', '5', '--json'])
  ).json()
  const heights = run.seeds.map(({ height }) => height)
  expect(run).toMatchObject({ engine: 'round-robin', seed: 5, violations: [] })
  expect(run.seeds.map(({ seed }) => seed)).toEqual([5, 6, 7])
  expect(run.intervals.height).toMatchObject({ min: Math.min(...heights), max: Math.max(...heights) })
})

test('a scenario may spell its engine and actions in any case', async () => {
  const cwd = scratch()
  writeFileSync(join(cwd, 's.yaml'), 'engine: Clique\nduration: 1m\nsteps:\n  - { do: LOAD, perSecond: 1 }\n')
  const run = (await quorate(['run', '--scenario', 's.yaml', '--json'], { cwd })).json()
  expect(run.engine).toBe('clique')
  expect(run.transactions).toBeGreaterThan(40)
})

test('a network that init wrote can be simulated', async () => {
  const folder = join(scratch(), 'net')
  await quorate(['init', '--engine', 'admission', '--nodes', '3', folder])
  const run = (await quorate(['run', '--network', folder, '--duration', '1m', '--json'])).json()
  expect(run).toMatchObject({ engine: 'admission', nodes: 3, violations: [] })
  expect(run.transactions).toBeGreaterThan(100)
})

test.each(['<script>alert(1)</script>', '=1+1'])(
  'the name %s stays text in the page and the CSV',
  async (name) => {
    const cwd = scratch()
    writeFileSync(
      join(cwd, 's.json'),
      JSON.stringify({ name, description: name, duration: '1m', steps: [{ do: 'load', perSecond: 1 }] }),
    )
    const { code } = await quorate(
      ['run', '--engine', 'admission', '--scenario', 's.json', '--report', 'r.html', '--csv', 'r.csv'],
      { cwd },
    )
    const [page, csv] = ['r.html', 'r.csv'].map((file) => readFileSync(join(cwd, file), 'utf8'))
    expect(code).toBe(0)
    expect(page).not.toMatch(/<script|\s(src|href)=/)
    expect(page).toContain(name.replaceAll('<', '&#60;').replaceAll('>', '&#62;'))
    expect(page.match(/<svg/g)).toHaveLength(5)
    expect(csv.split('\n')[1]).toContain(`${name.replace('=', "'=")},admission,1,`)
  },
)

test.each([
  [['run'], 'name an engine with --engine'],
  [['run', '--engine', 'raft'], 'Built-in engines: clique, leios, fa-sortition, admission'],
  [['run', '--engine', 'clique', '--duration', 'soon'], '--duration'],
  [['run', '--engine', 'clique', '--nodes', '0'], 'Expected a whole number of at least 1'],
  [['run', '--engine', 'clique', '--report', 'nowhere/r.html'], 'cannot write nowhere/r.html'],
  [
    ['compare', '--stake', 'stake.csv', '--nodes', '2'],
    '2 nodes need as many pools with stake, and stake.csv has 1',
  ],
  [['compare', '--scenario', 'bad.yaml'], 'bad.yaml:3'],
  [['run', '--scenario', 'module.yaml'], 'name an engine with --engine'],
])('%j is refused', async (args, message) => {
  const cwd = scratch()
  writeFileSync(join(cwd, 'stake.csv'), `pool_id,stake\n${'a'.repeat(56)},5\n${'b'.repeat(56)},0\n`)
  writeFileSync(join(cwd, 'bad.yaml'), 'duration: 1m\nsettings:\n  colour: red\n')
  writeFileSync(join(cwd, 'module.yaml'), `engine: ${JSON.stringify(toy)}\n`)
  const { code, stdout, stderr } = await quorate(args, { cwd })
  expect([code, stdout]).toEqual([2, ''])
  expect(stderr).toContain(message)
  expect(stderr).not.toContain('    at ')
})

test('pools are drawn in proportion to their stake, each at most once', () => {
  const firsts = Array.from({ length: 2000 }, (_, seed) => drawStakes([1n, 9n], 1, seed)[0])
  expect(firsts.filter((stake) => stake === 9n).length / firsts.length).toBeCloseTo(0.9, 1)
  expect(drawStakes([1n, 10n ** 18n, 2n], 3, 1)).toEqual([10n ** 18n, 2n, 1n])
})

test('the built-in stake is as concentrated as mainnet, where the top 350 or so hold three quarters', () => {
  const stakes = mainnetShapedStakes()
  const sum = (part) => Number(part.reduce((total, stake) => total + stake))
  expect(sum(stakes.slice(0, 350)) / sum(stakes)).toBeCloseTo(0.75, 1)
})

test('a long run leaves no temporary file, and names a temporary folder that it cannot use', async () => {
  const folder = scratch()
  const run = (TMPDIR) =>
    quorate(['run', '--engine', 'clique', '--nodes', '2', '--json'], { env: { TMPDIR } })
  expect((await run(folder)).json().violations).toEqual([])
  expect(readdirSync(folder)).toEqual([])
  const missing = join(folder, 'missing')
  const { code, stderr } = await run(missing)
  expect(code).toBe(2)
  expect(stderr).toBe(
    `error: cannot write the simulated nodes' disks to ${missing}: no such file or directory\n`,
  )
})
