import type { Id } from '@quorate/engine-api'
import { type Change, changeFault } from '../chain/change.js'
import { roomFault } from '../chain/changes.js'
import type { ChainState } from '../chain/membership.js'

/** Whether the next block cannot hold a change whose signatures were verified earlier. */
function hasLapsed(change: Change, state: ChainState): boolean {
  return changeFault(change, state, () => true) !== undefined
}

/** Verified changes that wait for a block, one per validator. */
export class ChangePool {
  readonly #bySubject = new Map<Id, Change>()

  get changes(): Change[] {
    return [...this.#bySubject.values()]
  }

  /** Whether an admission or removal is authorized for the next block. */
  get hasCertificate(): boolean {
    return this.#bySubject.size > 0 && this.changes.some((change) => 'certificate' in change)
  }

  /** Says whether the change was new. Only a readiness gives way: to a later one, or to a removal. */
  add(change: Change, state: ChainState): boolean {
    const known = this.#bySubject.get(change.subject)
    const replaces =
      known?.kind === 'readiness' && (change.kind !== 'readiness' || change.height > known.height)
    if ((known && !replaces) || hasLapsed(change, state)) return false
    this.#bySubject.set(change.subject, change)
    return true
  }

  /** Drops what the next block cannot hold, and returns it. */
  prune(state: ChainState): Change[] {
    const dropped = this.changes.filter((change) => hasLapsed(change, state))
    for (const { subject } of dropped) this.#bySubject.delete(subject)
    return dropped
  }

  /** As many changes as fit together, first come first served. */
  select(state: ChainState): Change[] {
    const chosen: Change[] = []
    for (const change of this.#bySubject.values())
      if (!roomFault([...chosen, change], state)) chosen.push(change)
    return chosen
  }
}
