import type { Id } from '@quorate/engine-api'
import { type Change, changeFault, isCertified } from '../chain/change.js'
import { roomFault } from '../chain/changes.js'
import type { ChainState } from '../chain/membership.js'

/** Whether the next block cannot hold a change whose signatures were verified earlier. */
function hasLapsed(change: Change, state: ChainState): boolean {
  return changeFault(change, state, () => true) !== undefined
}

/** A certificate comes first, as it may be what a held chain waits for. */
const precedence = { readiness: 0, 'double-vote': 1, admission: 2, removal: 2 }

function supersedes(change: Change, known: Change): boolean {
  if (change.kind === 'readiness' && known.kind === 'readiness') return change.height > known.height
  return precedence[change.kind] > precedence[known.kind]
}

/** Verified changes that wait for a block, one per validator. */
export class ChangePool {
  readonly #bySubject = new Map<Id, Change>()

  get changes(): Change[] {
    return [...this.#bySubject.values()]
  }

  /** Whether an admission or removal is authorized for the next block. */
  get hasCertificate(): boolean {
    return this.#bySubject.size > 0 && this.changes.some(isCertified)
  }

  /** Says whether the change was taken. */
  add(change: Change, state: ChainState): boolean {
    const known = this.#bySubject.get(change.subject)
    if ((known && !supersedes(change, known)) || hasLapsed(change, state)) return false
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
