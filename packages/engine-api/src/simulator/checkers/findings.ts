import type { NodeName } from '../scenario/steps.js'
import type { Timeline } from '../world/timeline.js'

/** Something that a checker found wrong. */
export interface Violation {
  /** Stable and in kebab case, such as `conflicting-finality`. */
  readonly code: string
  /** Milliseconds since genesis. */
  readonly atMs: number
  readonly node?: NodeName
  readonly detail: string
  /** Set if the faults went beyond what the engine tolerates, to say how. It is then no fault of the engine. */
  readonly excuse?: string
  /** Of an exception. */
  readonly stack?: string
}

/** A violation that has yet to be dated. */
export type Finding = Omit<Violation, 'atMs'>

/** Looks at the network as it stands, and changes nothing. A long one says where its caller may pause. */
export type Inspection = () => Iterable<Finding | 'pause'>

/** One fault is usually seen by many nodes, many times. */
const maxPerCode = 3

/** The first few findings of each code, at most one for each node. */
export class Findings {
  readonly list: Violation[]
  readonly #timeline: Timeline

  constructor(timeline: Timeline, earlier: readonly Violation[] = []) {
    this.#timeline = timeline
    this.list = [...earlier]
  }

  add(finding: Finding): void {
    const alike = this.list.filter(({ code, excuse }) => code === finding.code && !excuse === !finding.excuse)
    if (alike.length >= maxPerCode || alike.some(({ node }) => node === finding.node)) return
    this.list.push({ ...finding, atMs: this.#timeline.nowMs })
  }
}
