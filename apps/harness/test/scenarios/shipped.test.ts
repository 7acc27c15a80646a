// Each shipped scenario does what its description says.
import { runScenario } from '@quorate/engine-api/simulator'
import { expect, test } from 'vitest'
import { loadEngine } from '../../src/engines.js'
import { openScenario, shippedScenarios } from '../../src/scenario/read.js'

async function play(name) {
  const { scenario } = openScenario(name)
  return runScenario(await loadEngine(scenario.engine), scenario)
}

const lessons = {
  'clique-deadlock'(net) {
    expect(net.violations()).toMatchObject([{ code: 'no-convergence' }])
    expect(net.node(0).status().weight).toBe(net.node(1).status().weight)
  },
  'clique-eip-3436'(net) {
    expect(net.violations()).toEqual([])
    expect(net.agreedHeight()).toBeGreaterThan(40)
  },
  'leios-lapsed-keys'(net) {
    const certifiedIn = (fromS, toS) =>
      net
        .elections()
        .filter(({ atMs, certificateBytes }) => certificateBytes && atMs > 1000 * fromS && atMs < 1000 * toS)
    expect(
      [certifiedIn(0, 90), certifiedIn(92, 180), certifiedIn(180, 210)].map(({ length }) => length > 0),
    ).toEqual([true, false, true])
    expect(new Set(net.reports('no-vote-keyless').map(({ node }) => node))).toEqual(new Set([3, 4]))
    expect(net.violations()).toEqual([])
  },
  'fa-cooldown'(net) {
    expect(net.reports('cooldown-started')[0].atMs).toBeLessThan(40_000)
    expect(net.reports('cooldown-ended')[0].atMs).toBeGreaterThan(45_000)
    expect(net.elections().at(-1).certificateBytes).toBeGreaterThan(0)
    expect(net.violations()).toEqual([])
  },
  'admission-partition'(net) {
    const { blocks, violations, remarks } = net.result()
    expect(blocks.filter(({ seenMs }) => seenMs > 11_000 && seenMs < 40_000)).toEqual([])
    expect(blocks.some(({ author }) => author === 4)).toBe(true)
    expect([violations, remarks.filter((remark) => remark.includes('refused'))]).toEqual([[], []])
  },
}

test.each(shippedScenarios())('%s teaches its lesson', async (name) => lessons[name](await play(name)))
