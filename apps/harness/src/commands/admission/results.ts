// What the commands print about a request.
import type { Signed } from '@quorate/admission/protocol'
import type { Id, Refusal } from '@quorate/engine-api/basics'
import { formatTable, printResult } from '../../cli/output.js'
import type { Dossier, Options } from './inputs.js'

/** How a command ended. */
export interface Outcome {
  /** Its last word, unless it was refused. */
  readonly result?: string
  readonly refusal?: Refusal
  /** Verified and distinct. With them, the result says who has approved and how much power is missing. */
  readonly approvals?: readonly Signed[]
  readonly files?: readonly string[]
  /** True only once a final block holds the certificate. */
  readonly included?: boolean
}

type Power = Readonly<Record<'total' | 'quorum' | 'approved' | 'missing', bigint>> & {
  readonly seats: readonly { readonly id: Id; readonly weight: bigint; readonly approved: boolean }[]
}

const notice =
  'Authorization is not inclusion or activation: nothing changes until the final block at that height holds the certificate.'

function countPower({ state }: Dossier, approvals: readonly Signed[]): Power {
  const { seats, total, quorum } = state.context.committee
  const voters = new Set(approvals.map(({ voter }) => voter))
  const approved = seats.reduce((sum, { id, weight }) => (voters.has(id) ? sum + weight : sum), 0n)
  return {
    seats: seats.map(({ id, weight }) => ({ id, weight, approved: voters.has(id) })),
    total,
    quorum,
    approved,
    missing: approved < quorum ? quorum - approved : 0n,
  }
}

function powerLines({ seats, total, quorum, approved, missing }: Power): string[] {
  const rows = seats.map((seat) => [seat.id, seat.weight, seat.approved ? 'yes' : 'no'])
  return [
    '',
    ...formatTable([['Validator', 'Power', 'Approved'], ...rows]),
    '',
    `power: ${approved} of ${total} has approved; the quorum is ${quorum}, so ${missing} is missing`,
  ]
}

/** Prints the outcome. A refusal is "checked and found wrong", and exits with 1. */
export function conclude(options: Options, dossier: Dossier, outcome: Outcome): void {
  const { result, refusal, approvals, files = [], included = false } = outcome
  const { kind, id, subject, intent } = dossier.request
  const power = approvals && countPower(dossier, approvals)
  if (refusal) process.exitCode = 1
  const value = {
    valid: !refusal,
    ...(refusal && { code: refusal.code, detail: refusal.detail }),
    change: kind,
    request: id,
    subject,
    genesis: intent.genesis,
    height: Number(intent.height),
    parent: intent.parent,
    ...power,
    files,
    included,
    ...(!included && { notice }),
  }
  printResult(options, value, () => [
    `request: ${id}`,
    `${kind === 'admission' ? 'candidate' : 'validator to remove'}: ${subject}`,
    `genesis: ${intent.genesis}`,
    `inclusion height: ${intent.height}`,
    `finalized parent: ${intent.parent}`,
    ...(power ? powerLines(power) : []),
    ...files.map((path) => `wrote: ${path}`),
    refusal ? `refused (${refusal.code}): ${refusal.detail}` : `result: ${result}`,
    ...(included ? [] : [notice]),
  ])
}

/** Prints a refusal that came before there was a request to describe. */
export function refuse(options: Options, { code, detail }: Refusal): void {
  process.exitCode = 1
  printResult(options, { valid: false, code, detail }, () => [`refused (${code}): ${detail}`])
}
