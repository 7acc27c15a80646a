import type { Types } from '../../chain/model.js'
import type { Action } from '../scenario/steps.js'
import type { Member } from '../world/member.js'
import type { World } from '../world/world.js'
import type { End, FaultLog } from './log.js'
import type { Weather } from './weather.js'

/** Crashes and restarts, some of them aimed at the moments when they do most harm. */
export class Outages<T extends Types> {
  readonly #world: World<T>
  readonly #log: FaultLog
  readonly #weather: Weather<T>
  readonly #down = new Map<Member<T>, End>()
  readonly #ambushes: Action<'ambush'>[] = []
  #highest = 0n

  constructor(world: World<T>, log: FaultLog, weather: Weather<T>) {
    this.#world = world
    this.#log = log
    this.#weather = weather
    world.on('stopped', (member) => this.absent(member, 'crash'))
    world.on('head', (member, { applied }) => {
      const height = applied.at(-1)?.entry.header.height ?? 0n
      if (height <= this.#highest) return
      this.#highest = height
      const ambush = this.#ambushes.shift()
      if (ambush) this.#spring(ambush, member)
    })
  }

  /** Notes that a member is down until it is started. */
  absent(member: Member<T>, kind: string): void {
    if (!this.#down.has(member)) this.#down.set(member, this.#log.begin(kind, [member.name], 'nodes'))
  }

  /** Starts a member, after cutting its power if it is up. */
  restart(member: Member<T>): void {
    if (member.node) member.stop()
    this.#down.get(member)?.()
    this.#down.delete(member)
    member.start()
  }

  /** Stops a member that is up, and starts it after `downMs` unless something else has. */
  crash(member: Member<T>, downMs?: number): void {
    if (!member.node) return
    member.stop()
    if (downMs === undefined) return
    const { starts } = member
    this.#world.timeline.after(downMs, () => {
      if (member.starts === starts) this.restart(member)
    })
  }

  /** Crashes a member during its next write to the signing journal. */
  crashWhileSigning(member: Member<T>, downMs?: number): void {
    member.onSigning = () => {
      member.onSigning = undefined
      this.#world.timeline.after(1, () => this.crash(member, downMs))
    }
  }

  /**
   * Mutes the next node to reach a new height, before it can tell anyone, and crashes all the others.
   * They must then arrive at the same block from what they had saved.
   */
  ambush(action: Action<'ambush'>): void {
    this.#ambushes.push(action)
  }

  #spring({ for: muteMs, down }: Action<'ambush'>, first: Member<T>): void {
    const { timeline, members } = this.#world
    timeline.after(muteMs, this.#weather.cut([first.name]))
    timeline.after(0, () => {
      for (const member of members) if (member !== first) this.crash(member, down)
    })
  }
}
