import type { Crypto, EngineFactory } from '@quorate/engine-api'
import {
  formatDuration,
  runScenario,
  type SimulationOptions,
  stageScenario,
} from '@quorate/engine-api/simulator'
import { aftermathMs, drawScenario } from './draw.js'
import type { Counterexample, Play } from './shrink.js'

/** A seed ends once this many new blocks are agreed after its faults. */
const proofOfLifeBlocks = 6
/** One seed in this many plays to its end even so, for what takes an epoch or two to show. */
const patientSeeds = 5

/** Plays scenarios on an engine, each to its end. */
export function player(factory: EngineFactory, options?: SimulationOptions): Play {
  return async (scenario) => (await runScenario(factory, scenario, options)).violations()
}

/** Draws a seed's scenario and plays it. Gives nothing if all went well. */
export async function trySeed(
  factory: EngineFactory,
  seed: number,
  crypto: Crypto,
  options?: SimulationOptions,
): Promise<Counterexample | undefined> {
  const scenario = drawScenario(factory, seed, crypto)
  const { net, durationMs } = await stageScenario(factory, scenario, options)
  net.run(durationMs - aftermathMs)
  net.runUntil(() => seed % patientSeeds !== 0 && net.hasRecovered(proofOfLifeBlocks), aftermathMs)
  const [violation] = net.violations()
  return violation && { scenario: { ...scenario, duration: formatDuration(net.elapsedMs) }, violation }
}
