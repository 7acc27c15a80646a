import type { Scenario, ScenarioStep } from '@quorate/engine-api/simulator'
import { Document, visit } from 'yaml'

/** A scenario as YAML, with one step a line. */
export function formatScenario(scenario: Scenario): string {
  const document = new Document(scenario, { aliasDuplicateObjects: false })
  visit(document, {
    Collection(key, collection, path) {
      const isSteps = key === 'value' && String((path.at(-1) as { key?: unknown }).key) === 'steps'
      collection.flow = collection !== document.contents && !isSteps
    },
  })
  return document.toString({ lineWidth: 0 })
}

/** A step in a few words, without its time. */
export function formatStep({ at: _at, do: action, ...details }: ScenarioStep): string {
  const words = Object.entries(details).map(([key, value]) => {
    return `${key} ${typeof value === 'string' ? value : JSON.stringify(value)}`
  })
  return words.length > 0 ? `${action}: ${words.join(', ')}` : action
}
