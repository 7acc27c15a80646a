import { type Accepted, type Check, invalid, type Refusal } from '../basics/index.js'

interface Verifier {
  verify(checks: readonly Check[]): readonly boolean[]
}

/** Verifies what several verdicts left open, as one batch. Gives a refusal at the index of each that failed. */
export function failedChecks(
  engine: Verifier,
  verdicts: readonly Accepted<unknown>[],
): (Refusal | undefined)[] {
  const checks: Check[] = []
  for (const { unverified } of verdicts) for (const check of unverified) checks.push(check)
  if (checks.length === 0) return []
  const answers = engine.verify(checks)
  let next = 0
  return verdicts.map(({ unverified }) => {
    const first = next
    next += unverified.length
    const failed = unverified.find((_check, index) => answers[first + index] !== true)
    return failed && invalid('bad-signature', `a signature of scheme ${failed.scheme} does not verify`)
  })
}
