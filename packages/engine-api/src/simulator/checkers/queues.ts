import type { Types } from '../../chain/model.js'
import type { Member } from '../world/member.js'
import type { Court } from './court.js'

/** Every queue of an honest node stays within the limit that the node states. They are sampled once a block. */
export function checkQueues<T extends Types>({ world, flag }: Court<T>): undefined {
  // A reorg returns transactions even to a full mempool, rather than lose them.
  const returned = new Map<Member<T>, number>()
  world.on('head', (member, { reverted }) => {
    for (const { transactions } of reverted)
      returned.set(member, (returned.get(member) ?? 0) + transactions.length)
  })
  world.timeline.every(Math.max(100, world.blueprint.software.engine.blockMs), () => {
    for (const member of world.members) {
      if (!member.node || !member.honest) continue
      const { limits } = member.node
      const { queues } = member.node.status()
      const bounds = [
        ['mempool', limits.mempoolTransactions + (returned.get(member) ?? 0)],
        ['parked', limits.parkedMessages],
        ['notes', limits.batchNotes],
        ['blocks', 1 + limits.rollbackBlocks + limits.sideBlocks],
      ] as const
      for (const [queue, bound] of bounds) {
        if (queues[queue] <= bound) continue
        const detail = `its ${queue} queue holds ${queues[queue]}, and the limit is ${bound}`
        flag({ code: 'queue-overflow', node: member.name, detail })
      }
    }
  })
}
