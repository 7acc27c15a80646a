// Whatever the fuzzer finds is kept in findings/, and must stay fixed.
import { readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { stageScenario } from '@quorate/engine-api/simulator'
import { expect, test } from 'vitest'
import { loadEngine } from '../../src/engines.js'
import { openScenario } from '../../src/scenario/read.js'

const folder = new URL('findings/', import.meta.url)

test.each(readdirSync(folder))('%s plays with no violation and no storm of messages', async (file) => {
  const { scenario } = openScenario(fileURLToPath(new URL(file, folder)))
  const { net, durationMs } = await stageScenario(await loadEngine(scenario.engine), scenario)
  const { violations, traffic } = net.run(durationMs).result()
  expect(violations).toEqual([])
  expect(Object.values(traffic).reduce((total, { messages }) => total + messages, 0)).toBeLessThan(60_000)
})
