import { invalid, type Refusal } from '@quorate/engine-api/basics'

/** A broken rule, with what the rule wanted and what the header has. */
export interface Violation extends Refusal {
  readonly expected: string
  readonly actual: string
}

type Shown = string | number | bigint

export function violation(
  code: string,
  subject: string,
  expected: Shown,
  actual: Shown,
  hint?: string,
): Violation {
  const detail = `${subject}: expected ${expected}, got ${actual}${hint ? `; ${hint}` : ''}`
  return { ...invalid(code, detail), expected: String(expected), actual: String(actual) }
}
