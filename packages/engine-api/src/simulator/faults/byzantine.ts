import { present, type Random, seededRandom } from '../../basics/index.js'
import type { Types } from '../../chain/model.js'
import type { Action } from '../scenario/steps.js'
import type { Member } from '../world/member.js'
import type { Filter, Port } from '../world/network.js'
import type { Message } from '../world/wiretap.js'
import type { World } from '../world/world.js'
import type { End, FaultLog } from './log.js'
import type { Outages } from './outages.js'

type Misconduct = Action<'silence' | 'withhold' | 'delay' | 'corrupt' | 'replay'>

/** How many messages a replaying node keeps. */
const hoardSize = 256
/** Nodes that replay requests to each other would otherwise multiply the answers without end. */
const replayGapMs = 20

/** A copy with one bit flipped, its end cut off or a byte added. */
function damage(bytes: Uint8Array, random: Random): Uint8Array {
  const way = random(8)
  if (way === 0 && bytes.length > 0) return bytes.slice(0, random(bytes.length))
  const copy = new Uint8Array(bytes.length + (way <= 1 ? 1 : 0))
  copy.set(bytes)
  const index = way <= 1 ? bytes.length : random(Math.max(1, bytes.length))
  copy[index] = (copy[index] ?? 0) ^ (1 << random(8))
  return copy
}

/** Misbehaviour that needs no knowledge of the engine: unmodified nodes, whose traffic is tampered with. */
export class Byzantium<T extends Types> {
  readonly #world: World<T>
  readonly #log: FaultLog
  readonly #outages: Outages<T>
  readonly #random: Random

  constructor(world: World<T>, log: FaultLog, outages: Outages<T>) {
    this.#world = world
    this.#log = log
    this.#outages = outages
    this.#random = seededRandom(world.seed, 'byzantine')
  }

  /** Runs each node's keys on a second machine, where they sign without regard to the first. */
  twin({ nodes }: Action<'twin'>): End {
    const twins = nodes.map((name) => {
      const original = this.#world.member(name)
      const twin = this.#world.clone(original)
      original.honest = false
      twin.honest = false
      this.#outages.restart(twin)
      return twin
    })
    return this.#log.begin('twin', nodes, 'nodes', () => {
      for (const twin of twins) if (twin.node) twin.stop()
    })
  }

  misbehave(action: Misconduct): End {
    const victims =
      'to' in action && action.to && new Set(action.to.map((name) => this.#world.member(name).port))
    const undos = action.nodes.map((name) => {
      const member = this.#world.member(name)
      const tamper = this.#filter(action, member)
      const filter: Filter = (packet, to, pass) =>
        victims && !victims.has(to) ? pass(packet, to) : tamper(packet, to, pass)
      member.honest = false
      member.port.filters.add(filter)
      return () => member.port.filters.delete(filter)
    })
    // Real gossip would route round a node that picks its victims. Here nothing does, so the network is at fault.
    return this.#log.begin(action.do, action.nodes, victims ? 'network' : 'nodes', () => {
      for (const undo of undos) undo()
    })
  }

  #filter(action: Misconduct, member: Member<T>): Filter {
    const { timeline, network, wiretap } = this.#world
    switch (action.do) {
      case 'silence':
        return () => {}
      case 'withhold':
        return (packet, to, pass) => {
          if (!wiretap.holdsBlob(packet.message)) pass(packet, to)
        }
      case 'delay':
        return (packet, to, pass) => timeline.after(action.by, () => pass(packet, to))
      case 'corrupt':
        // Both forms go out, so that a node that sees the damaged one first must still take the real one.
        return (packet, to, pass) => {
          // A changed transaction is just a new one, which would come back to be changed again without end.
          if (packet.message.history.kind !== 'transactions' && network.happens(action.share)) {
            const message = wiretap.carry(member.port, damage(packet.message.bytes, this.#random))
            pass({ from: member.port, message, gossiped: packet.gossiped && network.gossipList(message) }, to)
          }
          pass(packet, to)
        }
      case 'replay':
        return this.#replayer(action.share)
    }
  }

  /** With each message, sends again an old one that the node heard. */
  #replayer(share: number): Filter {
    const { network, timeline } = this.#world
    const hoard: Message[] = []
    const nextMs = new Map<Port, number>()
    return (packet, to, pass) => {
      pass(packet, to)
      const heard = packet.from.lastHeard ?? packet.message
      hoard[hoard.length < hoardSize ? hoard.length : this.#random(hoardSize)] = heard
      if (timeline.nowMs < (nextMs.get(to) ?? 0) || !network.happens(share)) return
      nextMs.set(to, timeline.nowMs + replayGapMs)
      pass(
        { from: packet.from, message: present(hoard[this.#random(hoard.length)]), gossiped: undefined },
        to,
      )
    }
  }
}
