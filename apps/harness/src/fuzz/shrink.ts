import { SettingsError } from '@quorate/engine-api/settings'
import {
  formatDuration,
  parseDuration,
  type Scenario,
  type ScenarioStep,
  type Violation,
} from '@quorate/engine-api/simulator'

/** A scenario with the first thing that goes wrong in it. */
export interface Counterexample {
  readonly scenario: Scenario
  readonly violation: Violation
}

/** Plays a scenario, and gives its violations. */
export type Play = (scenario: Scenario) => Promise<readonly Violation[]>

/** Proposes simpler scenarios, the boldest first. */
type Simplifier = (found: Counterexample) => Iterable<Scenario>

const maxPlays = 250

function* endSooner({ scenario, violation }: Counterexample): Iterable<Scenario> {
  const durationMs = parseDuration(scenario.duration ?? 0)
  for (const share of [1, 0.25, 0.5, 0.75]) {
    const endMs = 1000 * Math.ceil((violation.atMs * share) / 1000)
    const steps = scenario.steps?.filter(({ at = 0 }) => parseDuration(at) <= endMs)
    if (endMs > 0 && endMs < durationMs) yield { ...scenario, duration: formatDuration(endMs), steps }
  }
}

function* dropSteps({ scenario }: Counterexample): Iterable<Scenario> {
  const { steps = [] } = scenario
  for (let count = steps.length; count >= 1; count >>= 1) {
    for (let end = steps.length; end >= count; end -= count) {
      yield { ...scenario, steps: steps.toSpliced(end - count, count) }
    }
  }
}

function* dropOptions({ scenario }: Counterexample): Iterable<Scenario> {
  for (const key of ['sharing', 'limits', 'settings', 'committeeSize', 'stakes'] as const) {
    const { [key]: dropped, ...rest } = scenario
    if (dropped !== undefined) yield rest
  }
}

/** A step as it would be with one node fewer, those after it moving down. Nothing if it then names too few. */
function withoutNode(step: ScenarioStep, node: number): ScenarioStep | undefined {
  const renumber = (names: unknown): unknown[] =>
    [names].flat().flatMap((name) => {
      const index = Number.parseInt(String(name), 10)
      const moved = index > node ? index - 1 : index
      return index === node ? [] : typeof name === 'number' ? moved : `${moved}b`
    })
  const changed: Record<string, unknown> = { ...step }
  for (const key of ['nodes', 'from', 'to']) if (key in changed) changed[key] = renumber(changed[key])
  if ('groups' in step) changed.groups = step.groups.map(renumber).filter((group) => group.length > 0)
  if ('node' in step) changed.node = renumber(step.node)[0] ?? []
  const emptied = Object.values(changed).some((value) => Array.isArray(value) && value.length === 0)
  return emptied ? undefined : (changed as ScenarioStep)
}

function* dropNodes({ scenario }: Counterexample): Iterable<Scenario> {
  const { nodes = 0, stakes, steps = [] } = scenario
  for (let node = nodes - 1; node >= 0 && nodes > 4; node--) {
    yield {
      ...scenario,
      nodes: nodes - 1,
      ...(stakes && { stakes: stakes.toSpliced(node, 1) }),
      steps: steps.flatMap((step) => withoutNode(step, node) ?? []),
    }
  }
}

function* narrowSteps({ scenario }: Counterexample): Iterable<Scenario> {
  const { steps = [] } = scenario
  for (const [index, step] of steps.entries()) {
    const names = 'nodes' in step ? [step.nodes ?? []].flat() : []
    for (let place = 0; place < names.length && names.length > 1; place++) {
      yield {
        ...scenario,
        steps: steps.with(index, { ...step, nodes: names.toSpliced(place, 1) } as ScenarioStep),
      }
    }
  }
}

const simplifiers: readonly Simplifier[] = [endSooner, dropSteps, dropOptions, dropNodes, narrowSteps]

/** Simplifies a scenario for as long as it still shows a violation of the same code, within a budget of plays. */
export async function shrink(original: Counterexample, play: Play): Promise<Counterexample> {
  const tried = new Set<string>()

  async function improve(found: Counterexample, simplify: Simplifier): Promise<Counterexample | undefined> {
    for (const scenario of simplify(found)) {
      const key = JSON.stringify(scenario)
      if (tried.size >= maxPlays || tried.has(key)) continue
      tried.add(key)
      // A simpler scenario need not be a sound one: it may name a twin that it no longer makes.
      const violations = await play(scenario).catch((error: unknown) => {
        if (error instanceof SettingsError) return []
        throw error
      })
      const violation = violations.find(({ code }) => code === original.violation.code)
      if (violation) return { scenario, violation }
    }
    return undefined
  }

  let best = original
  for (let before: Counterexample | undefined; before !== best; ) {
    before = best
    for (const simplify of simplifiers) {
      for (let better: Counterexample | undefined = best; better; better = await improve(best, simplify))
        best = better
    }
  }
  return best
}
