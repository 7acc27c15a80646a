import * as v from 'valibot'
import type { Types } from '../../chain/model.js'
import type { EngineFactory } from '../../engine.js'
import { parseSettings, SettingsError, settingsObject } from '../../settings.js'
import { durationFrom, formatDuration } from '../duration.js'
import { countNodes, type SimulationOptions, shapeEntries } from '../options.js'
import { type Simulation, simulate } from '../simulation.js'
import { type Action, namedNodes, type ScenarioStep, stepSchema } from './steps.js'

const maxSteps = 10_000
const steps = v.optional(v.pipe(v.array(stepSchema), v.maxLength(maxSteps)), [])
const blockTime = v.optional(durationFrom(1))
const { settings, committeeSize } = shapeEntries

const scenarioSchema = settingsObject({
  version: v.optional(v.literal(1, (issue) => `this release reads version 1, got ${issue.received}`)),
  name: v.optional(v.string()),
  description: v.optional(v.string()),
  engine: v.optional(v.string()),
  duration: v.optional(durationFrom(1), '20m'),
  blockTime,
  ...shapeEntries,
  steps,
  engines: v.optional(
    v.record(v.string(), settingsObject({ blockTime, committeeSize, settings, steps })),
    {},
  ),
})

/** A network and what happens to it, as plain data. `engines` adds settings and steps by an engine's name. */
export type Scenario = v.InferInput<typeof scenarioSchema>

type Script = v.InferOutput<typeof scenarioSchema>
type Placed = { readonly action: Action; readonly path: readonly (string | number)[] }

/** Refuses steps that could not be carried out. They are in the order in which they would be. */
function checkSteps(placed: readonly Placed[], nodes: number, durationMs: number): void {
  const twins = new Set<string>()
  for (const { action, path } of placed.toSorted((left, right) => left.action.at - right.action.at)) {
    const refuse = (key: string, reason: string): never => {
      throw new SettingsError('bad-scenario', [...path, key], reason)
    }
    if (action.at > durationMs)
      refuse('at', `is after the end of the scenario, at ${formatDuration(durationMs)}`)
    const seen = new Set<string>()
    for (const { key, name } of namedNodes(action)) {
      if (typeof name === 'number' && name >= nodes)
        refuse(key, `there is no node ${name}; nodes are 0 to ${nodes - 1}`)
      if (typeof name === 'string' && (action.do === 'twin' || action.do === 'join'))
        refuse(key, `${name} is a twin`)
      if (typeof name === 'string' && !twins.has(name)) refuse(key, `no earlier twin step makes ${name}`)
      if (seen.has(`${key} ${name}`)) refuse(key, `names node ${name} twice`)
      seen.add(`${key} ${name}`)
    }
    if (action.do === 'twin') for (const name of action.nodes) twins.add(`${name}b`)
  }
}

function read(value: unknown, nodes?: number): Script {
  const script = parseSettings(scenarioSchema, value, 'bad-scenario')
  const count = nodes ?? countNodes(script)
  if (script.stakes && script.stakes.length > count) {
    throw new SettingsError(
      'bad-scenario',
      ['stakes'],
      `expected at most ${count}, one per node, got ${script.stakes.length}`,
    )
  }
  const place = (actions: readonly Action[], ...path: string[]): Placed[] =>
    actions.map((action, index) => ({ action, path: [...path, 'steps', index] }))
  const common = place(script.steps)
  checkSteps(common, count, script.duration)
  for (const [name, own] of Object.entries(script.engines)) {
    checkSteps([...common, ...place(own.steps, 'engines', name)], count, script.duration)
  }
  return script
}

const durationKeys = new Set([
  'duration',
  'blockTime',
  'at',
  'for',
  'by',
  'down',
  'lifetime',
  'latency',
  'jitter',
])

/** In code a bare number is milliseconds. Someone who types `at: 30` in a file rarely means that. */
function requireUnits(part: object, path: Placed['path']): void {
  for (const [key, value] of Object.entries(part)) {
    const place = [...path, Array.isArray(part) ? Number(key) : key]
    if (typeof value === 'object' && value && key !== 'settings' && key !== 'params')
      requireUnits(value, place)
    if (typeof value !== 'number' || value === 0 || !durationKeys.has(key)) continue
    throw new SettingsError(
      'bad-scenario',
      place,
      `expected a duration with its unit, such as ${value}s or ${value}ms`,
    )
  }
}

/** Returns a file's JSON if it is a sound scenario, or throws a `SettingsError` with the path of its first fault. */
export function checkScenario(value: unknown): Scenario {
  if (Array.isArray(value)) {
    throw new SettingsError('bad-scenario', [], 'expected a map, with any list of steps under the key steps')
  }
  read(value)
  requireUnits(value as Scenario, [])
  return value as Scenario
}

/** A scenario that is ready to play. */
export interface Staged<T extends Types> {
  /** At genesis, with every step scheduled. */
  readonly net: Simulation<T>
  /** How long to `run` it, at once or in slices. */
  readonly durationMs: number
  /** Those of the scenario, with those that it adds for this engine. */
  readonly steps: readonly ScenarioStep[]
}

/** Sets a scenario up on an engine. Those `options` that are not `undefined` replace the scenario's own. */
export async function stageScenario<T extends Types>(
  factory: EngineFactory<T>,
  scenario: Scenario,
  options: SimulationOptions<T> = {},
): Promise<Staged<T>> {
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined))
  const script = read(scenario, countNodes({ ...scenario, ...given }))
  const own = Object.hasOwn(script.engines, factory.name) ? script.engines[factory.name] : undefined
  const actions = [...script.steps, ...(own?.steps ?? [])]
  const { nodes, seed, stakes, crypto, link, limits, sharing } = script
  const net = await simulate(factory, {
    ...{ nodes, seed, stakes, crypto, link, limits, sharing },
    blockMs: own?.blockTime ?? script.blockTime,
    committeeSize: own?.committeeSize ?? script.committeeSize,
    settings: { ...script.settings, ...own?.settings },
    late: actions.flatMap((action) => (action.do === 'join' ? action.nodes.map(Number) : [])),
    ...given,
  })
  const written: ScenarioStep[] = [
    ...(scenario.steps ?? []),
    ...((own && scenario.engines?.[factory.name]?.steps) ?? []),
  ]
  for (const step of written) net.apply({ ...step, at: step.at ?? 0 })
  return { net, durationMs: script.duration, steps: written }
}

/** Plays a scenario to its end on an engine. Ask the result for its `violations()` or `result()`. */
export async function runScenario<T extends Types>(
  factory: EngineFactory<T>,
  scenario: Scenario,
  options?: SimulationOptions<T>,
): Promise<Simulation<T>> {
  const { net, durationMs } = await stageScenario(factory, scenario, options)
  return net.run(durationMs)
}
