import type { Types } from '../../chain/model.js'
import type { Tally } from '../../replica.js'
import type { NodeName } from '../scenario/steps.js'
import type { World } from '../world/world.js'

/** Something that a node told its operator. */
export interface Report {
  readonly node: NodeName
  readonly atMs: number
  readonly code: string
  readonly detail?: string
  readonly evidence?: readonly Uint8Array[]
}

/** An election as the honest node that did best saw it, with the time when the first one tallied it. */
export interface Election extends Tally {
  readonly atMs: number
}

/** Reports past this many of one code are only counted. */
const maxReportsPerCode = 1000

function isBetter(tally: Tally, known: Tally): boolean {
  const certified = tally.certificateBytes !== undefined
  return certified === (known.certificateBytes !== undefined) ? tally.weight > known.weight : certified
}

/** The reports and tallies of honest nodes. */
export class Notices<T extends Types> {
  readonly reports: Report[] = []
  readonly counts = new Map<string, number>()
  readonly elections = new Map<string, Election>()

  constructor(world: World<T>) {
    world.on('report', ({ honest, name }, { code, detail, evidence }) => {
      if (!honest) return
      const count = (this.counts.get(code) ?? 0) + 1
      this.counts.set(code, count)
      if (count > maxReportsPerCode) return
      this.reports.push({ node: name, atMs: world.timeline.nowMs, code, detail, evidence })
    })
    world.on('tally', ({ honest }, { election, weight, quorum, total, certificateBytes }) => {
      const known = this.elections.get(election)
      const atMs = known?.atMs ?? world.timeline.nowMs
      const tally = { election, weight, quorum, total, certificateBytes, atMs }
      if (honest && (!known || isBetter(tally, known))) this.elections.set(election, tally)
    })
  }
}
