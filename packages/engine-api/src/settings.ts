import * as v from 'valibot'
import { QuorateError } from './basics/index.js'

/** A refused value, with the place of the fault so that a reader of files can name its line. */
export class SettingsError extends QuorateError {
  readonly path: readonly (string | number)[]
  /** The message without the path. */
  readonly reason: string

  constructor(code: string, path: readonly (string | number)[], reason: string) {
    const place = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('')
    super(code, path.length > 0 ? `${place.replace(/^\./, '')}: ${reason}` : reason)
    this.path = path
    this.reason = reason
  }
}

function explain(issue: v.BaseIssue<unknown>): string {
  if (issue.message) return issue.message
  if (issue.received === 'undefined') return 'is missing'
  const unit = issue.type.includes('length') ? ' in length' : ''
  return `expected ${issue.expected ?? issue.type.replaceAll('_', ' ')}${unit}, got ${issue.received}`
}

/** Validates JSON against a valibot schema, or throws a `SettingsError` with the path and what is allowed. */
export function parseSettings<S extends v.GenericSchema>(
  schema: S,
  value: unknown,
  code = 'bad-settings',
): v.InferOutput<S> {
  const result = v.safeParse(schema, value, { abortEarly: true, message: '' })
  if (result.success) return result.output
  const [issue] = result.issues
  throw new SettingsError(code, issue.path?.map(({ key }) => key as string | number) ?? [], explain(issue))
}

/** An object with exactly these keys. An unknown key is refused with the list of those allowed. */
export function settingsObject<E extends v.ObjectEntries>(
  entries: E,
): v.StrictObjectSchema<E, (issue: v.StrictObjectIssue) => string> {
  return v.strictObject(entries, (issue) =>
    issue.expected === 'never' ? `is not a known key; allowed: ${Object.keys(entries).join(', ')}` : '',
  )
}

/** A whole number from `min` to `max`. */
export function wholeNumber(min: number, max: number = Number.MAX_SAFE_INTEGER): v.GenericSchema<number> {
  const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`
  const message = (issue: v.BaseIssue<unknown>): string =>
    `expected a whole number ${range}, got ${issue.received}`
  return v.pipe(v.number(message), v.integer(message), v.minValue(min, message), v.maxValue(max, message))
}

/** An amount such as a stake: a string of digits, or a number small enough to be exact. */
export const amount: v.GenericSchema<string | number, bigint> = v.pipe(
  v.union([v.string(), v.number()]),
  v.check(
    (value) => /^\d{1,78}$/.test(String(value)) && (typeof value === 'string' || Number.isSafeInteger(value)),
    (issue) => `expected a whole amount, in quotes if it is 2^53 or more, got ${issue.received}`,
  ),
  v.transform((value) => BigInt(value)),
)

/** Hex in either case, with or without `0x`, as lower-case digits alone. A refusal never shows the value. */
export function hexDigits(byteLength: number): v.GenericSchema<string> {
  const message = `expected ${byteLength} bytes of hex, in quotes`
  return v.pipe(
    v.string(message),
    v.regex(new RegExp(`^(0[xX])?[0-9a-fA-F]{${byteLength * 2}}$`), message),
    v.transform((text) => text.slice(-byteLength * 2).toLowerCase()),
  )
}

/** The error for a command or query that an engine does not have. */
export function unknownMethod(method: string, known: readonly string[]): QuorateError {
  return new QuorateError(
    'unknown-method',
    `unknown method ${JSON.stringify(method)}; allowed: ${known.join(', ') || 'none'}`,
  )
}
