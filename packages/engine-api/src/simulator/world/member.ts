import { deriveSeed, type Random } from '../../basics/index.js'
import type { Application } from '../../chain/application.js'
import type { Types } from '../../chain/model.js'
import type { ConsensusEngine } from '../../engine.js'
import type { Codec } from '../../node/codec.js'
import type { MakeCounts } from '../../node/context.js'
import type { Host, NodeEvent, Peer, Relay, Write } from '../../node/host.js'
import { type Limits, never } from '../../node/limits.js'
import { Node } from '../../node/node.js'
import type { NodeName } from '../scenario/steps.js'
import type { Disk } from './disk.js'
import type { Network, Packet, Port } from './network.js'
import type { Recipient, Timeline } from './timeline.js'
import type { Wiretap } from './wiretap.js'

/** What a simulated node tells its observers: its `NodeEvent`s, and its own starts and ends. */
export type MemberEvent<T extends Types> =
  | NodeEvent<T>
  | { readonly kind: 'started' }
  | { readonly kind: 'stopped' }
  /** The node threw, and stops. */
  | { readonly kind: 'threw'; readonly error: unknown }

/** What all the members of a world have in common. */
export interface Surroundings<T extends Types> {
  readonly timeline: Timeline
  readonly network: Network
  readonly wiretap: Wiretap<T>
  readonly seed: Uint8Array
  readonly startMs: number
  readonly application: Application | undefined
  readonly limits: Partial<Limits> | undefined
  readonly diskRandom: Random
  portOf(peer: Peer): Port | undefined
  /** Where a node is to keep its counts of notes, if not by itself. */
  countsOf(port: Port): MakeCounts | undefined
  publish(member: Member<T>, event: MemberEvent<T>): void
}

/** The engine that a member runs. */
export interface Software<T extends Types> {
  readonly engine: ConsensusEngine<T>
  readonly codec?: Codec<T>
  /** For a network that names none. */
  readonly application?: Application
}

/** What makes one member differ from the next. */
export interface Identity<T extends Types> {
  readonly name: NodeName
  readonly keys: T['keys'] | undefined
  readonly software: Software<T>
  readonly port: Port
  readonly disk: Disk
}

/** A broadcast already has an event for every recipient, so nothing is passed on. */
const noRelay: Relay = () => {}

/** The machine under one node: its clock, disk and port. It outlives the node's crashes. */
export class Member<T extends Types> implements Host<T>, Recipient<number>, Identity<T> {
  readonly name: NodeName
  readonly keys: T['keys'] | undefined
  readonly software: Software<T>
  readonly port: Port
  readonly disk: Disk
  /** Absent while the member is down. */
  node: Node<T> | undefined
  /** False for good once it has been told to misbehave. */
  honest = true
  skewMs = 0
  /** The furthest that its clock has been ahead. */
  maxSkewMs = 0
  starts = 0
  /** Called when a write to the signing journal begins. */
  onSigning: (() => void) | undefined
  readonly #around: Surroundings<T>
  /** When the node wants its tick, by its own clock. */
  #wakeMs = never
  /** When the one timer that counts will fire, on the timeline. */
  #armedMs = never

  constructor(identity: Identity<T>, around: Surroundings<T>) {
    this.name = identity.name
    this.keys = identity.keys
    this.software = identity.software
    this.port = identity.port
    this.disk = identity.disk
    this.#around = around
  }

  start(): void {
    const { application = this.software.application, limits } = this.#around
    const seed = deriveSeed(this.#around.seed, `node/${this.name}/${this.starts++}`)
    const journal = new Map(this.disk.journal)
    this.port.open((packet) => this.#receive(packet))
    try {
      this.node = new Node({
        ...this.software,
        counts: this.#around.countsOf(this.port),
        host: this,
        seed,
        application,
        limits,
        keys: this.keys,
        journal,
      })
      this.node.start()
    } catch (error) {
      this.#fail(error)
      return
    }
    this.#around.publish(this, { kind: 'started' })
  }

  /** Cuts the power. */
  stop(): void {
    this.node = undefined
    this.port.listener = undefined
    this.#wakeMs = never
    this.disk.losePower(this.#around.diskRandom)
    this.#around.publish(this, { kind: 'stopped' })
  }

  /** Calls into the node, if it is up. An exception ends the node, not the simulation. */
  call<V>(action: (node: Node<T>) => V): V | undefined {
    try {
      return this.node && action(this.node)
    } catch (error) {
      this.#fail(error)
      return undefined
    }
  }

  shiftClock(byMs: number): void {
    this.skewMs += byMs
    this.maxSkewMs = Math.max(this.maxSkewMs, this.skewMs)
    this.wakeAt(this.#wakeMs)
  }

  now(): number {
    return this.#around.startMs + this.#around.timeline.nowMs + this.skewMs
  }

  wakeAt(timeMs: number): void {
    this.#wakeMs = timeMs
    const { timeline } = this.#around
    // At least a millisecond, so that a node that always asks for the present cannot stop the clock.
    const dueMs = timeline.nowMs + Math.max(1, Math.ceil(timeMs - this.now()))
    if (dueMs >= this.#armedMs) return
    this.#armedMs = dueMs
    timeline.schedule(dueMs, this, dueMs)
  }

  take(dueMs: number): void {
    if (dueMs !== this.#armedMs) return
    this.#armedMs = never
    if (this.#wakeMs > this.now()) {
      this.wakeAt(this.#wakeMs)
      return
    }
    this.#wakeMs = never
    this.call((node) => node.tick())
  }

  broadcast(bytes: Uint8Array): void {
    this.#around.network.broadcast(this.port, this.#around.wiretap.carry(this.port, bytes))
  }

  send(peer: Peer, bytes: Uint8Array): void {
    const to = this.#around.portOf(peer)
    if (to) this.#around.network.send(this.port, to, this.#around.wiretap.carry(this.port, bytes))
  }

  read(key: string): Uint8Array | undefined {
    return this.disk.read(key)
  }

  write(write: Write, confirm: () => void): void {
    this.disk.begin(write)
    if (write.journal.size > 0) this.onSigning?.()
    this.#afterDisk(() => {
      this.disk.sync()
      confirm()
    })
  }

  holdJournal(_held: boolean, confirm: () => void): void {
    this.#afterDisk(confirm)
  }

  emit(event: NodeEvent<T>): void {
    this.#around.publish(this, event)
  }

  /** The disk takes 2 to 4 ms, which leaves a millisecond for a crash to fall in. */
  #afterDisk(action: () => void): void {
    const { starts } = this
    this.#around.timeline.after(2 + this.#around.diskRandom(3), () => {
      if (this.starts === starts) this.call(action)
    })
  }

  #receive({ from, message, gossiped }: Packet): void {
    try {
      this.node?.receive(from.peer, message.bytes, gossiped && noRelay)
    } catch (error) {
      this.#fail(error)
    }
  }

  #fail(error: unknown): void {
    this.#around.publish(this, { kind: 'threw', error })
    this.stop()
  }
}
