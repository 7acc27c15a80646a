import type { Types } from '../../chain/model.js'
import { formatDuration } from '../duration.js'
import { areOnOneChain } from '../records/blocks.js'
import type { Court } from './court.js'
import type { Finding, Inspection } from './findings.js'

/** Once the faults have ended and there was time to recover, the honest nodes agree on a new block. */
export function checkLiveness<T extends Types>({ world, blocks, assumptions }: Court<T>): Inspection {
  return function* inspect(): Iterable<Finding> {
    const sinceMs = assumptions.recoveringSinceMs()
    const agreed = blocks.agreed()
    if (sinceMs === undefined || agreed.seenMs >= sinceMs) return
    const witnesses = world.witnesses()
    const heads = witnesses.map((member) => blocks.headOf(member))
    const split = heads.some((head) => head !== agreed)
    const forked = heads.some((head) => !areOnOneChain(head, heads[0] ?? head))
    const places = witnesses.slice(0, 12).map(({ name }, index) => `${name} at ${heads[index]?.height}`)
    const wait = `no new block was agreed in ${formatDuration(world.timeline.nowMs - sinceMs)} free of new faults`
    yield {
      code: split ? 'no-convergence' : 'no-progress',
      detail: split
        ? `${wait}; the nodes ${forked ? 'fork' : 'part'} after block ${agreed.height}: ${places.join(', ')}`
        : `${wait}; every node is at block ${agreed.height}`,
      excuse: assumptions.excuseForStall(),
    }
  }
}
