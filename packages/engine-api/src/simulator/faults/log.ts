import type { NodeName } from '../scenario/steps.js'
import type { Timeline } from '../world/timeline.js'

/** A stretch of time during which something was wrong. Times count from genesis. */
export interface FaultWindow {
  /** The step that caused it, such as `partition` or `crash`. */
  readonly kind: string
  readonly nodes: readonly NodeName[]
  readonly fromMs: number
  /** Absent while it lasts. */
  readonly toMs?: number
}

/** Ends a fault. Calling it again does nothing. */
export type End = () => void

/** What has gone wrong and when, for reports and for the checkers to know what they may expect. */
export class FaultLog {
  readonly windows: FaultWindow[] = []
  readonly #timeline: Timeline
  #disturbances = 0
  #changedMs = 0

  constructor(timeline: Timeline) {
    this.#timeline = timeline
  }

  /** Since when nothing has changed, or `undefined` while the network itself is disturbed. */
  get calmSinceMs(): number | undefined {
    return this.#disturbances > 0 ? undefined : this.#changedMs
  }

  /** Notes a change that the nodes may need time to get over. */
  touch(): void {
    this.#changedMs = this.#timeline.nowMs
  }

  /**
   * Opens a window. A fault of the `network` excuses any stall while it lasts; one of some `nodes` only
   * if they are too many.
   */
  begin(kind: string, nodes: readonly NodeName[], scope: 'network' | 'nodes', undo?: () => void): End {
    const window = { kind, nodes, fromMs: this.#timeline.nowMs }
    const index = this.windows.push(window) - 1
    const weight = scope === 'network' ? 1 : 0
    this.#disturbances += weight
    this.touch()
    return () => {
      if (this.windows[index] !== window) return
      this.windows[index] = { ...window, toMs: this.#timeline.nowMs }
      this.#disturbances -= weight
      this.touch()
      undo?.()
    }
  }
}
