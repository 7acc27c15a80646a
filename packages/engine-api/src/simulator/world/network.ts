import type { Random } from '../../basics/index.js'
import { Inbox } from './inbox.js'
import type { Recipient, Timeline } from './timeline.js'
import type { Message } from './wiretap.js'

/** The quality of one node's connections. A pair of nodes gets the worse of their two. */
export interface Link {
  readonly latency: number
  readonly jitter: number
  readonly loss: number
  readonly duplicate: number
  readonly reorder: number
  readonly bytesPerSecond: number
}

/** A message on its way. One packet serves every recipient of a broadcast. */
export interface Packet {
  readonly from: Port
  readonly message: Message
  /** The list of who has had it, if it goes by gossip. */
  readonly gossiped: Uint8Array | undefined
}

/** Stands between a node and the network, and calls `pass` for whatever gets out. */
export type Filter = (packet: Packet, to: Port, pass: (packet: Packet, to: Port) => void) => void

/** Beyond this many nodes a network counts as large, and its times of arrival are rounded to half the latency. */
export const smallNetworkNodes = 32
/** A reordered message takes up to this many times as long. */
const reorderFactor = 10
/** A link whose queue is this long drops what more it is given. */
const maxBacklogMs = 30_000
const shareResolution = 1 << 24

/** Where one node meets the network. */
export class Port implements Recipient<Packet> {
  readonly peer: string
  /** Its place in each message's list of who has had it by gossip. */
  readonly slot: number
  readonly inbox: Inbox<Packet>
  link: Link
  /** Ports hear each other only on the same side of a partition. */
  side = 0
  /** Sets of ports that cannot hear this one. */
  readonly cuts = new Set<ReadonlySet<Port>>()
  readonly filters = new Set<Filter>()
  /** Absent while the node is down. */
  listener: ((packet: Packet) => void) | undefined
  /** Changes at each start, so that a restarted node has had nothing by gossip. */
  life = 0
  lastHeard: Message | undefined
  uplinkFreeMs = 0
  downlinkFreeMs = 0

  constructor(peer: string, slot: number, link: Link, timeline: Timeline, grainMs: number) {
    this.inbox = new Inbox(timeline, this, grainMs)
    this.peer = peer
    this.slot = slot
    this.link = link
  }

  open(listener: (packet: Packet) => void): void {
    this.listener = listener
    this.life = (this.life % 255) + 1
  }

  reaches(to: Port): boolean {
    if (this.side !== to.side) return false
    if (this.cuts.size > 0) for (const deaf of this.cuts) if (deaf.has(to)) return false
    return true
  }

  /** Notes that a message went by gossip. False if it had before, and gossipsub would drop it. */
  isFresh(gossiped: Uint8Array): boolean {
    if (gossiped[this.slot] === this.life) return false
    gossiped[this.slot] = this.life
    return true
  }

  take(packet: Packet): void {
    if (!this.listener || !packet.from.reaches(this)) return
    if (packet.gossiped && !this.isFresh(packet.gossiped)) return
    this.lastHeard = packet.message
    this.listener(packet)
  }
}

/** Carries packets between ports. A broadcast goes from its origin to each recipient in one hop. */
export class Network {
  readonly ports: Port[] = []
  readonly #timeline: Timeline
  readonly #random: Random
  readonly #nodes: number
  readonly #link: Link

  constructor(timeline: Timeline, random: Random, nodes: number, link: Link) {
    this.#nodes = nodes
    this.#link = link
    this.#timeline = timeline
    this.#random = random
  }

  /** The port of a node, or of its twin. */
  addPort(index: number, twin: boolean): Port {
    const grainMs = this.#nodes > smallNetworkNodes ? Math.ceil(this.#link.latency / 2) : 1
    const [peer, slot] = twin ? [`${index}b`, this.#nodes + index] : [`${index}`, index]
    const port = new Port(peer, slot, this.#link, this.#timeline, grainMs)
    this.ports.push(port)
    return port
  }

  broadcast(from: Port, message: Message): void {
    const gossiped = this.gossipList(message)
    if (!from.isFresh(gossiped)) return
    const packet = { from, message, gossiped }
    this.#upload(packet)
    for (const to of this.ports) {
      if (gossiped[to.slot] !== to.life) this.#route(packet, to)
    }
  }

  send(from: Port, to: Port, message: Message): void {
    const packet = { from, message, gossiped: undefined }
    this.#upload(packet)
    this.#route(packet, to)
  }

  /** A message's list of who has had it by gossip. */
  gossipList({ history }: Message): Uint8Array {
    history.gossiped ??= new Uint8Array(2 * this.#nodes)
    return history.gossiped
  }

  /** True with the probability `share`. */
  happens(share: number): boolean {
    return share > 0 && this.#random(shareResolution) < share * shareResolution
  }

  /** A broadcast is uploaded once, since a real one is passed on by others. */
  #upload({ from, message }: Packet): void {
    const { nowMs } = this.#timeline
    if (from.uplinkFreeMs > nowMs + maxBacklogMs) return
    from.uplinkFreeMs = Math.max(from.uplinkFreeMs, nowMs) + transferMs(message, from)
  }

  #route(packet: Packet, to: Port): void {
    if (packet.from.filters.size === 0) this.#transmit(packet, to)
    else this.#filter([...packet.from.filters], packet, to)
  }

  #filter([first, ...rest]: readonly Filter[], packet: Packet, to: Port): void {
    if (first) first(packet, to, (passed, recipient) => this.#filter(rest, passed, recipient))
    else this.#transmit(packet, to)
  }

  #transmit(packet: Packet, to: Port): void {
    const { from, message } = packet
    if (!to.listener || !from.reaches(to)) return
    const { nowMs } = this.#timeline
    if (Math.max(from.uplinkFreeMs, to.downlinkFreeMs) > nowMs + maxBacklogMs) return
    const { traffic } = message.history
    traffic.messages++
    traffic.bytes += message.bytes.length
    if (this.happens(Math.max(from.link.loss, to.link.loss))) return
    to.downlinkFreeMs = Math.max(to.downlinkFreeMs, nowMs) + transferMs(message, to)
    const readyMs = Math.ceil(Math.max(from.uplinkFreeMs, to.downlinkFreeMs))
    to.inbox.post(readyMs + this.#delayMs(from.link, to.link), packet)
    if (this.happens(Math.max(from.link.duplicate, to.link.duplicate))) {
      to.inbox.post(readyMs + this.#delayMs(from.link, to.link), packet)
    }
  }

  #delayMs(from: Link, to: Link): number {
    const delayMs = Math.max(from.latency, to.latency) + this.#random(Math.max(from.jitter, to.jitter) + 1)
    const reordered = this.happens(Math.max(from.reorder, to.reorder))
    return reordered ? delayMs + this.#random((reorderFactor - 1) * delayMs + 1) : delayMs
  }
}

function transferMs({ bytes }: Message, { link }: Port): number {
  return (1000 * bytes.length) / link.bytesPerSecond
}
