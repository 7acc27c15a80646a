import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { openScenario } from '../../src/scenario/read.js'
import { quorate, scratch } from '../quorate.js'

function file(text) {
  const path = join(scratch(), 's.yaml')
  writeFileSync(path, text)
  return path
}

test('replay tells the story of a scenario, and exits 1 on a violation', async () => {
  const { code, stdout } = await quorate(['replay', 'clique-deadlock'])
  expect(code).toBe(1)
  expect(stdout).toMatch(/^ +10\.000 {2}0 1 2 3 {2}head 2 \(0x[0-9a-f]{8}\)$/m)
  expect(stdout).toMatch(/^ +27\.000 +>> partition: for 30s, groups \[\[0,2\],\[1,3\]\]$/m)
  expect(stdout).toMatch(/^ +57\.000 +>> the partition of 27s ends$/m)
  expect(stdout).toMatch(/^ +240\.000 +!! no-convergence/m)
})

test('--verbose adds the notes, and --node leaves the other nodes out', async () => {
  const args = ['replay', file('engine: admission\nduration: 6s\n'), '--verbose', '--node', '2', '--json']
  const { code, json } = await quorate(args)
  expect(code).toBe(0)
  expect(json()).toMatchObject({ seeds: 1, failures: [], height: 1 })
  expect(new Set(json().trace.flatMap(({ nodes }) => nodes))).toEqual(new Set([2]))
  expect(json().trace.filter(({ text }) => text.startsWith('vote {')).length).toBeGreaterThanOrEqual(6)
})

test("a scenario's text cannot drive the terminal", async () => {
  const { stdout } = await quorate(['replay', file('name: "\\e[2J<script>"\nengine: clique\nduration: 1s\n')])
  expect(stdout).toMatch(/^\\u001b\[2J<script>\n/)
})

test('a scenario cannot load a module', async () => {
  const { code, stderr } = await quorate(['replay', file('engine: ./evil.js\n')])
  expect([code, stderr]).toEqual([2, expect.stringContaining('is for ./evil.js, which is not built in')])
})

test('a setting that the engine refuses is named with its line', async () => {
  const { code, stderr } = await quorate([
    'replay',
    file('engine: clique\nengines:\n  clique:\n    settings:\n      ties: coin\n'),
  ])
  expect([code, stderr]).toEqual([
    2,
    expect.stringMatching(/^error: .*s\.yaml:5:13: engines\.clique\.settings\.ties: expected .*\n$/),
  ])
})

test.each([
  [
    'steps:\n  - do: heal\n  - do: crash\n    nodes: [1, x]\n',
    /:4:16: steps\[1\]\.nodes\[1\]: expected a node/,
  ],
  ['nodes: 3\nsteps:\n  - { do: crash, nodes: 3 }\n', /:3:25: steps\[0\]\.nodes: there is no node 3/],
  ['\nduration: 20\n', /:2:11: duration: expected a duration with its unit/],
  ['{\n "nodes": 4,\n "step": []\n}', /:3:10: step: is not a known key; allowed: version/],
  ['nodes: 4\nsteps: [\n', /s\.yaml:3:1: /],
  ['- do: heal\n', /s\.yaml:1:1: expected a map/],
])('the malformed scenario %j is refused with its line and cause', (text, message) => {
  expect(() => openScenario(file(text))).toThrow(message)
})

test('an unknown name is refused with the shipped ones', () => {
  expect(() => openScenario('deadlock')).toThrow(/neither a file nor one of .*clique-deadlock/)
})

test('JSON, and YAML saved on Windows, give the same scenario', () => {
  const { scenario } = openScenario('admission-partition')
  expect(openScenario(file(JSON.stringify(scenario))).scenario).toEqual(scenario)
  expect(openScenario(file(`\ufeff${stringify(scenario).replaceAll('\n', '\r\n')}`)).scenario).toEqual(
    scenario,
  )
})
