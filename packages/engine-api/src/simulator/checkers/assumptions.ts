import type { Types } from '../../chain/model.js'
import type { FaultLog } from '../faults/log.js'
import type { Member } from '../world/member.js'
import type { World } from '../world/world.js'

/** How long a network may take to recover, given the mean time between its blocks. */
export function recoveryMs(blockMs: number): number {
  return 25 * blockMs + 30_000
}

/** What an engine's traits let the checkers expect of it, given the faults so far. */
export class Assumptions<T extends Types> {
  readonly #world: World<T>
  readonly #log: FaultLog
  /** The least and most that each node has had, since a change takes effect at a time of the engine's choosing. */
  readonly #stakes: { least: bigint; most: bigint }[]
  /** Why no agreement can be expected any more, if a fork has gone past repair. */
  brokenBy: string | undefined

  constructor(world: World<T>, log: FaultLog) {
    this.#world = world
    this.#log = log
    this.#stakes = world.blueprint.nodes.map(({ stake }) => ({ least: stake, most: stake }))
  }

  restake(member: Member<T>, stake: bigint): void {
    const range = this.#stakes[this.#world.indexOf(member)]
    if (range && stake < range.least) range.least = stake
    if (range && stake > range.most) range.most = stake
  }

  /** Why a fork would be no fault of the engine, if so. */
  excuseForFork(): string | undefined {
    return this.#excess('Byzantine', ({ honest }) => !honest)
  }

  /** Since when the nodes have had to make progress, if that is long enough ago to judge them. */
  recoveringSinceMs(): number | undefined {
    const { timeline, blueprint } = this.#world
    const { calmSinceMs } = this.#log
    const sinceMs = timeline.nowMs - recoveryMs(blueprint.software.engine.blockMs)
    return calmSinceMs !== undefined && calmSinceMs <= sinceMs ? sinceMs : undefined
  }

  /** Why a stall would be no fault of the engine, if so. */
  excuseForStall(): string | undefined {
    return this.brokenBy ?? this.#excess('Byzantine or stopped', ({ honest, node }) => !honest || !node)
  }

  #excess(label: string, isFaulty: (member: Member<T>) => boolean): string | undefined {
    const { tolerates, unweighted } = this.#world.blueprint.traits
    let faulty = 0n
    let total = 0n
    for (const [index, { least, most }] of this.#stakes.entries()) {
      const counts = isFaulty(this.#world.member(index))
      const stake = counts ? most : least
      const weight = unweighted && stake > 0n ? 1n : stake
      total += weight
      if (counts) faulty += weight
    }
    if (faulty === 0n || faulty * BigInt(tolerates[1]) < total * BigInt(tolerates[0])) return undefined
    return `${label} nodes hold ${faulty} of ${total}, and the engine tolerates less than ${tolerates.join('/')}`
  }
}
