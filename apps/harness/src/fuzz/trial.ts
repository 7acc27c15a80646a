import type { Crypto, EngineFactory } from '@quorate/engine-api'
import { runScenario, type SimulationOptions } from '@quorate/engine-api/simulator'
import { drawScenario } from './draw.js'
import type { Counterexample, Play } from './shrink.js'

/** Plays scenarios on an engine. */
export function player(factory: EngineFactory, options?: SimulationOptions): Play {
  return async (scenario) => (await runScenario(factory, scenario, options)).violations()
}

/** Draws a seed's scenario and plays it. Gives nothing if all went well. */
export async function trySeed(
  factory: EngineFactory,
  seed: number,
  crypto: Crypto,
  play: Play = player(factory),
): Promise<Counterexample | undefined> {
  const scenario = drawScenario(factory, seed, crypto)
  const [violation] = await play(scenario)
  return violation && { scenario, violation }
}
