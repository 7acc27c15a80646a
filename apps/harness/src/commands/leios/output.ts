import type { LeiosRefusal } from '@quorate/leios-committee/rules'
import { formatPercent, fraction } from '@quorate/praos/exact'
import { createFiles } from '../../cli/files.js'
import { printRemark, printResult } from '../../cli/output.js'
import type { RuleOptions } from './options.js'

export function toHex(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString('hex')
}

/** A stake with its share of the total, rounded down so that a share below the quorum never looks like it. */
export function withShare(stake: bigint, totalStake: bigint): string {
  return `${stake} (${formatPercent(fraction(stake, totalStake), 4, 'down')})`
}

/** Lines of a label and a value, aligned. Rows with no value are left out. */
export function labelled(rows: Readonly<Record<string, string | number | bigint | undefined>>): string[] {
  const given = Object.entries(rows).filter(([, value]) => value !== undefined)
  const width = Math.max(...given.map(([label]) => label.length))
  return given.map(([label, value]) => `${label.padEnd(width)}  ${value}`)
}

/** Reports input that was checked and found wrong. */
export function printRefusal(
  options: RuleOptions,
  { code, detail, seat, otherProfile }: Pick<LeiosRefusal, 'code' | 'detail' | 'seat' | 'otherProfile'>,
  fields: object = {},
): void {
  process.exitCode = 1
  printResult(options, { valid: false, code, detail, seat, otherProfile, ...fields }, () => [
    `invalid (${code}): ${detail}`,
  ])
}

/** Hands over a vote or certificate: to `--out`, or as hex alone on standard output so that it can be piped. */
export function deliver(
  options: RuleOptions & { readonly out?: string },
  cbor: Uint8Array,
  summary: string,
  fields: object,
): void {
  const { out, json } = options
  if (out !== undefined) createFiles([{ path: out, content: cbor }])
  else if (!json) printRemark(summary)
  printResult(options, { valid: true, ...fields, cbor: toHex(cbor) }, () => [
    out === undefined ? toHex(cbor) : `${summary}, written to ${out}`,
  ])
}
