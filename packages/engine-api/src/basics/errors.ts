import type { Verdict } from './verdict.js'

/** A caller's mistake, such as a bad setting. Bad data from a peer is a `Refusal` and never throws. */
export class QuorateError extends Error {
  override readonly name: string = 'QuorateError'
  /** Stable and in kebab case. */
  readonly code: string

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

/** Throws when an invariant is broken. Always on, because carrying on could fork a chain. */
export function assert(condition: unknown, invariant: string): asserts condition {
  if (!condition) throw new Error(`Broken invariant: ${invariant}`)
}

/** Returns a value that an invariant says is present, such as an item at an index within bounds. */
export function present<V>(value: V | undefined, invariant = 'a value is present'): V {
  assert(value !== undefined, invariant)
  return value
}

/** Returns the value of a verdict with no signatures outstanding, or throws its refusal as an error. */
export function unwrap<V>(verdict: Verdict<V>): V {
  if (!verdict.ok) throw new QuorateError(verdict.code, verdict.detail)
  assert(verdict.unverified.length === 0, 'a verdict is unwrapped only with no signature left to verify')
  return verdict.value
}
