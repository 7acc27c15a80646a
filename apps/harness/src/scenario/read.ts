import { existsSync, readdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { QuorateError } from '@quorate/engine-api/basics'
import { SettingsError } from '@quorate/engine-api/settings'
import { checkScenario, type Scenario } from '@quorate/engine-api/simulator'
import { openDocument } from '../cli/document.js'

const shipped = new URL('scenarios/', import.meta.resolve('#manifest'))

/** A scenario with the file that it came from. */
export interface ScenarioFile {
  readonly scenario: Scenario
  /** Adds the file and line to an error from staging the scenario on an engine, such as a setting that it refuses. */
  locate(error: unknown, engine: string): unknown
}

/** The names of the scenarios that come with the harness. */
export function shippedScenarios(): string[] {
  return readdirSync(shipped)
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => file.slice(0, -'.yaml'.length))
    .sort()
}

function pathOf(source: string): string {
  if (existsSync(source) || /[./\\]/.test(source)) return source
  const names = shippedScenarios()
  if (names.includes(source)) return fileURLToPath(new URL(`${source}.yaml`, shipped))
  throw new QuorateError('unknown-scenario', `${source} is neither a file nor one of ${names.join(', ')}`)
}

/** People write `do: Partition` too. Whatever is not in the shape of a scenario is left for the check. */
function lowerCaseActions(value: unknown): void {
  const { steps, engines } = Object(value) as Record<string, unknown>
  for (const step of Array.isArray(steps) ? steps : []) {
    if (typeof step?.do === 'string') step.do = step.do.toLowerCase()
  }
  for (const own of Object.values(Object(engines))) lowerCaseActions(own)
}

/** Reads a YAML or JSON file, or a shipped scenario by its name. A fault is refused with its line and cause. */
export function openScenario(source: string): ScenarioFile {
  const document = openDocument(pathOf(source))
  lowerCaseActions(document.value)
  let scenario: Scenario
  try {
    scenario = checkScenario(document.value)
  } catch (error) {
    throw document.locate(error)
  }
  function locate(error: unknown, engine: string): unknown {
    if (!(error instanceof SettingsError)) return error
    if (error.code === 'bad-scenario') return document.locate(error)
    const key = error.path[0] ?? ''
    if (scenario.engines?.[engine]?.settings?.[key] !== undefined) {
      return document.locate(error, ['engines', engine, 'settings'])
    }
    return scenario.settings?.[key] === undefined ? error : document.locate(error, ['settings'])
  }
  return { scenario, locate }
}
