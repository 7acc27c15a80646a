import { present, QuorateError, type Random, seededRandom } from '../../basics/index.js'
import type { Application } from '../../chain/application.js'
import type { Types } from '../../chain/model.js'
import type { ConsensusEngine, Traits } from '../../engine.js'
import type { MakeCounts } from '../../node/context.js'
import type { Peer } from '../../node/host.js'
import type { Limits } from '../../node/limits.js'
import type { NodeName } from '../scenario/steps.js'
import { CountTable } from './counts.js'
import { Disk } from './disk.js'
import { Member, type MemberEvent, type Software, type Surroundings } from './member.js'
import { type Link, Network, type Port, smallNetworkNodes } from './network.js'
import { Timeline } from './timeline.js'
import { type Archive, Volume } from './volume.js'
import { Wiretap } from './wiretap.js'

/** Everything that must be known or loaded before a simulation can run without waiting. */
export interface Blueprint<T extends Types> {
  readonly name: string
  readonly traits: Traits
  readonly seed: Uint8Array
  readonly config: unknown
  readonly remarks: readonly string[]
  /** What honest nodes run. */
  readonly software: Required<Software<T>>
  /** The instance that judges their chains. */
  readonly reference: ConsensusEngine<T>
  readonly nodes: readonly {
    readonly stake: bigint
    readonly keys: T['keys'] | undefined
    readonly software: Software<T>
    readonly honest: boolean
  }[]
  readonly link: Link
  readonly application: Application | undefined
  readonly limits: Partial<Limits> | undefined
  readonly archive: Archive | undefined
  /** Lets go of shared results that were not used since the last call. */
  age(): void
}

type Listener<T extends Types, K> = (member: Member<T>, event: Extract<MemberEvent<T>, { kind: K }>) => void

/** How long gossip remembers a message, at least. */
const generationMs = 60_000
/** Up to this many nodes, all are neighbours. */
const fullMeshNodes = 12
const chords = 5

/** Distances round the ring of nodes at which neighbours lie. They grow evenly, which keeps paths short. */
function neighbourOffsets(nodes: number): number[] {
  if (nodes <= fullMeshNodes) return Array.from({ length: nodes }, (_unused, offset) => offset)
  let ratio = 2
  while (ratio ** chords < nodes / 2) ratio++
  const offsets = Array.from({ length: chords }, (_unused, power) => ratio ** power % nodes)
  return [...new Set([0, ...offsets, ...offsets.map((offset) => (nodes - offset) % nodes)])]
}

/** The members of a simulation, with the clock and the network between them. */
export class World<T extends Types> implements Surroundings<T> {
  readonly blueprint: Blueprint<T>
  readonly timeline = new Timeline()
  readonly network: Network
  readonly wiretap: Wiretap<T>
  readonly members: Member<T>[] = []
  readonly seed: Uint8Array
  readonly startMs: number
  readonly application: Application | undefined
  readonly limits: Partial<Limits> | undefined
  readonly diskRandom: Random
  /** Told of every event, after the listeners. */
  observer: ((member: Member<T>, event: MemberEvent<T>) => void) | undefined
  readonly #byPeer = new Map<Peer, Member<T>>()
  readonly #listeners = new Map<string, ((member: Member<T>, event: never) => void)[]>()
  readonly #offsets: readonly number[]
  readonly #tables = new Map<string, CountTable>()
  readonly #volume: Volume

  constructor(blueprint: Blueprint<T>) {
    const { seed, software, nodes, link } = blueprint
    this.blueprint = blueprint
    this.seed = seed
    this.startMs = software.engine.genesis.header.timeMs
    this.application = blueprint.application
    this.limits = blueprint.limits
    this.diskRandom = seededRandom(seed, 'disk')
    this.network = new Network(this.timeline, seededRandom(seed, 'network'), nodes.length, link)
    this.wiretap = new Wiretap(software.engine, software.codec)
    this.#volume = new Volume(blueprint.archive)
    this.#offsets = neighbourOffsets(nodes.length)
    for (const [name, node] of nodes.entries()) {
      const port = this.network.addPort(name, false)
      this.#add(new Member({ ...node, name, port, disk: new Disk(this.#volume) }, this)).honest = node.honest
    }
    this.on('started', (member) => this.#tellNeighbours(member, 'connect'))
    this.on('stopped', (member) => this.#tellNeighbours(member, 'disconnect'))
    this.timeline.every(generationMs, () => {
      this.wiretap.age()
      this.#volume.age()
      blueprint.age()
      for (const table of this.#tables.values()) table.age()
    })
  }

  /** Listeners must not call into a node, since they are called from within one. */
  on<K extends MemberEvent<T>['kind']>(kind: K, listener: Listener<T, K>): void {
    this.#listeners.set(kind, [...(this.#listeners.get(kind) ?? []), listener])
  }

  publish(member: Member<T>, event: MemberEvent<T>): void {
    const listeners = this.#listeners.get(event.kind)
    if (listeners) for (const listener of listeners) listener(member, event as never)
    this.observer?.(member, event)
  }

  find(name: NodeName | Peer): Member<T> | undefined {
    return this.#byPeer.get(String(name))
  }

  member(name: NodeName): Member<T> {
    const member = this.find(name)
    if (member) return member
    const known = `nodes are 0 to ${this.blueprint.nodes.length - 1}, and a twin exists once it is made`
    throw new QuorateError('unknown-node', `there is no node ${name}; ${known}`)
  }

  portOf(peer: Peer): Port | undefined {
    return this.#byPeer.get(peer)?.port
  }

  countsOf({ slot }: Port): MakeCounts | undefined {
    const { length } = this.blueprint.nodes
    if (length <= smallNetworkNodes || slot >= length) return undefined
    return (name) => {
      const table = this.#tables.get(name) ?? new CountTable(length)
      this.#tables.set(name, table)
      return table.column(slot)
    }
  }

  /** The honest members that are up. */
  witnesses(): Member<T>[] {
    return this.members.filter(({ honest, node }) => honest && node)
  }

  /** The index of a member's keys and stake, which twins have in common. */
  indexOf({ port }: Member<T>): number {
    return port.slot % this.blueprint.nodes.length
  }

  /** A second member with the keys of the first and a copy of its disk, not yet started. */
  clone(original: Member<T>): Member<T> {
    const { keys, software } = original
    const index = this.indexOf(original)
    const name = `${index}b` as const
    const known = this.find(name)
    if (known) return known
    const port = this.network.addPort(index, true)
    return this.#add(
      new Member({ name, keys, software, port, disk: new Disk(this.#volume, original.disk) }, this),
    )
  }

  #add(member: Member<T>): Member<T> {
    this.members.push(member)
    this.#byPeer.set(member.port.peer, member)
    return member
  }

  #tellNeighbours(member: Member<T>, change: 'connect' | 'disconnect'): void {
    for (const offset of this.#offsets) {
      const { name } = present(this.members[(this.indexOf(member) + offset) % this.blueprint.nodes.length])
      for (const neighbour of [this.find(name), this.find(`${name}b`)]) {
        if (!neighbour?.node || neighbour === member) continue
        neighbour.call((node) => node[change](member.port.peer))
        member.call((node) => node[change](neighbour.port.peer))
      }
    }
  }
}
