import type { Effect } from '@quorate/engine-api'
import { accept } from '@quorate/engine-api/basics'
import { Envelope, u48, u64 } from '../layout.js'
import { readRecord } from './memory.js'

/** An operator's order to sign nothing at one height until a certificate for it comes, or the deadline. */
export interface Plan {
  readonly height: bigint
  readonly deadlineMs: number
}

const envelope = new Envelope<Plan>('a hold', 'QAHOLD01', { height: u64, deadlineMs: u48 })

/** Keeps a plan on disk, and lends the signing journal to the operator while the chain is held. */
export class Hold {
  plan: Plan | undefined
  journal: 'ours' | 'releasing' | 'released' | 'retaking' = 'ours'
  readonly #emit: (effect: Effect) => void
  #saved = true

  constructor(saved: ReadonlyMap<string, Uint8Array>, emit: (effect: Effect) => void) {
    const record = saved.get('hold')
    this.plan = record && readRecord(envelope.refusal(record) ?? accept(envelope.read(record)))
    this.#emit = emit
  }

  set(plan: Plan | undefined): void {
    this.#saved &&= plan === this.plan
    this.plan = plan
  }

  /** Takes the node's word that it has released or retaken the journal. */
  confirm(ours: boolean): void {
    this.journal = ours ? 'ours' : 'released'
  }

  /** Says whether consensus may sign at `height`, the next one. */
  advance(height: bigint, hasCertificate: boolean, nowMs: number): boolean {
    if (this.plan && this.plan.deadlineMs <= nowMs) {
      const detail = `the hold at height ${this.plan.height} reached its deadline, so this node signs again`
      this.#emit({ kind: 'report', code: 'hold-expired', detail })
      this.set(undefined)
    }
    const holding = this.plan?.height === height && !hasCertificate
    // The plan lives in the journal, so a change of plan takes the journal back for a moment.
    if (this.journal === 'ours' && !this.#saved) {
      this.#emit({ kind: 'save', key: 'hold', value: this.plan ? envelope.write(this.plan) : null })
      this.#saved = true
    }
    if (this.journal === 'ours' && holding) {
      this.journal = 'releasing'
      this.#emit({ kind: 'journal', held: false })
      this.#emit({
        kind: 'report',
        code: 'chain-held',
        detail: `waiting at height ${height} for a certificate`,
      })
    } else if (this.journal === 'released' && !(holding && this.#saved)) {
      this.journal = 'retaking'
      this.#emit({ kind: 'journal', held: true })
    }
    return this.journal === 'ours'
  }
}
