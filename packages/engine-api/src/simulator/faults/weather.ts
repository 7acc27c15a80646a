import type { Types } from '../../chain/model.js'
import type { Action, NodeName } from '../scenario/steps.js'
import type { Link, Port } from '../world/network.js'
import type { World } from '../world/world.js'
import type { End, FaultLog } from './log.js'

/** A link with some of its figures replaced. */
export function overlay(base: Link, changes: Partial<Link>): Link {
  return {
    latency: changes.latency ?? base.latency,
    jitter: changes.jitter ?? base.jitter,
    loss: changes.loss ?? base.loss,
    duplicate: changes.duplicate ?? base.duplicate,
    reorder: changes.reorder ?? base.reorder,
    bytesPerSecond: changes.bytesPerSecond ?? base.bytesPerSecond,
  }
}

/** Faults of the network and of clocks, for which no node is to blame. */
export class Weather<T extends Types> {
  readonly #world: World<T>
  readonly #log: FaultLog
  readonly #links = new Set<Action<'link'>>()
  readonly #cuts = new Set<End>()
  #partition: End | undefined

  constructor(world: World<T>, log: FaultLog) {
    this.#world = world
    this.#log = log
    world.on('started', () => {
      if (this.#links.size > 0) this.#layLinks()
    })
  }

  /** Replaces any earlier partition. The nodes in no group form one more. */
  partition(groups: readonly (readonly NodeName[])[]): End {
    this.#partition?.()
    for (const [index, group] of groups.entries())
      for (const port of this.#ports(group)) port.side = index + 1
    this.#partition = this.#log.begin('partition', groups.flat(), 'network', () => {
      for (const port of this.#world.network.ports) port.side = 0
    })
    return this.#partition
  }

  /** Drops what `from` sends to `to`, or to anyone. */
  cut(from: readonly NodeName[], to?: readonly NodeName[]): End {
    const senders = this.#ports(from)
    const deaf = new Set(to ? this.#ports(to) : this.#world.network.ports)
    for (const port of senders) port.cuts.add(deaf)
    const end = this.#log.begin('cut', from, 'network', () => {
      for (const port of senders) port.cuts.delete(deaf)
      this.#cuts.delete(end)
    })
    this.#cuts.add(end)
    return end
  }

  heal(): void {
    this.#partition?.()
    for (const end of this.#cuts) end()
  }

  link(action: Action<'link'>): End {
    this.#links.add(action)
    this.#layLinks()
    return this.#log.begin('link', action.nodes ?? [], 'network', () => {
      this.#links.delete(action)
      this.#layLinks()
    })
  }

  skew({ nodes, by }: Action<'skew'>): End {
    const shift = (byMs: number): void => {
      for (const name of nodes) this.#world.member(name).shiftClock(byMs)
    }
    shift(by)
    return this.#log.begin('skew', nodes, 'network', () => shift(-by))
  }

  #layLinks(): void {
    for (const { name, port } of this.#world.members) {
      const applying = [...this.#links].filter(({ nodes }) => nodes?.includes(name) ?? true)
      port.link = applying.reduce<Link>(overlay, this.#world.blueprint.link)
    }
  }

  #ports(names: readonly NodeName[]): Port[] {
    return names.map((name) => this.#world.member(name).port)
  }
}
