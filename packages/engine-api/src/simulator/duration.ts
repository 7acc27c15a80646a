import * as v from 'valibot'
import { parseSettings } from '../settings.js'

/** Milliseconds, or text with units from `ms`, `s`, `m` and `h`, such as `90s` or `1h30m`. */
export type Duration = number | string

const unitMs = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const
const part = /(\d+(?:\.\d+)?) *(ms|s|m|h) */gi

/** The longest duration: twelve days, which keeps virtual time a small integer. */
const maxDurationMs = 288 * unitMs.h

function readMs(value: Duration): number {
  if (typeof value === 'number') return value
  const text = value.trim()
  const digits = text.replace(/^[-+]/, '')
  if (digits === '0') return 0
  if (digits === '' || digits.length > 40 || digits.replace(part, '') !== '') return Number.NaN
  let totalMs = 0
  for (const [, count, unit = ''] of digits.matchAll(part)) {
    totalMs += Number(count) * unitMs[unit.toLowerCase() as keyof typeof unitMs]
  }
  return Math.round(text.startsWith('-') ? -totalMs : totalMs)
}

/** A schema that reads a duration of at least `minMs` as whole milliseconds. */
export function durationFrom(minMs = -maxDurationMs): v.GenericSchema<Duration, number> {
  const message = (issue: v.BaseIssue<unknown>): string =>
    `expected a duration such as 250ms, 90s or 1h30m, from ${formatDuration(minMs)} to ${formatDuration(maxDurationMs)}, got ${issue.received}`
  return v.pipe(
    v.union([v.string(), v.number()], message),
    v.check((value) => {
      const ms = readMs(value)
      return Number.isInteger(ms) && ms >= minMs && ms <= maxDurationMs
    }, message),
    v.transform(readMs),
  )
}

/** A duration in milliseconds. Throws `bad-duration`. */
export function parseDuration(duration: Duration): number {
  return parseSettings(durationFrom(0), duration, 'bad-duration')
}

/** Spells whole milliseconds so that `parseDuration` reads them back, such as `1m30.5s`. */
export function formatDuration(ms: number): string {
  if (ms < 0) return `-${formatDuration(-ms)}`
  if (ms > 0 && ms < unitMs.s) return `${ms}ms`
  const counts = {
    h: Math.floor(ms / unitMs.h),
    m: Math.floor((ms % unitMs.h) / unitMs.m),
    s: (ms % unitMs.m) / unitMs.s,
  }
  const parts = Object.entries(counts).map(([unit, count]) => (count > 0 ? `${count}${unit}` : ''))
  return parts.join('') || '0s'
}
