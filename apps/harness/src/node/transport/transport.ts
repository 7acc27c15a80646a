import { TopicValidatorResult } from '@libp2p/gossipsub'
import type { Connection, ConnectionGater, PeerId, PrivateKey, StreamMiddleware } from '@libp2p/interface'
import { type Peer, present, QuorateError, type Relay } from '@quorate/engine-api'
import { type Address, formatAddress } from '../../network/address.js'
import type { NetworkIdentity } from '../../network/identity.js'
import { detach, directProtocol, Link, type Rates } from './link.js'
import { createStack, maxGossipFrameBytes, type Stack, toMultiaddr } from './stack.js'

const upkeepMs = 500
const greetingTimeoutMs = 30_000
const banMs = 60_000
const maxBans = 4096
/** Peers that the network file does not name. They can never crowd out those that it does. */
const maxStrangers = 64
const maxConnectionsPerPeer = 3
/** Room for the topic, and for control messages that share the frame. */
const gossipEnvelopeBytes = 1 << 18

const gossipResults = {
  accept: TopicValidatorResult.Accept,
  ignore: TopicValidatorResult.Ignore,
  reject: TopicValidatorResult.Reject,
} as const

export interface TransportOptions {
  readonly privateKey: PrivateKey
  readonly identity: NetworkIdentity
  readonly listen: Address
  /** The only peers that are dialled. */
  readonly peers: readonly (Address & { readonly id: Peer })[]
  /** If present, the only other peers that may connect. */
  readonly allow?: readonly Peer[]
  readonly rates: Rates
}

/** What a transport tells its host. */
export interface TransportEvents {
  connect(peer: Peer): void
  /** A connected peer has joined the topic too. */
  gossiping(peer: Peer): void
  disconnect(peer: Peer): void
  receive(peer: Peer, bytes: Uint8Array, relay?: Relay): void
  /** A peer was dropped or turned away. */
  refuse(peer: Peer, code: string, detail: string): void
  /** A listed peer cannot be reached. Told once for each cause in a row. */
  unreachable(peer: Peer, detail: string): void
}

/** The gossip topic of a network. */
export function topicOf({ genesis }: NetworkIdentity): string {
  return `quorate/${genesis}`
}

/** Carries a node's bytes to and from the peers of its network, and keeps everyone else away. */
export class Transport {
  readonly #options: TransportOptions
  readonly #events: TransportEvents
  readonly #topic: string
  readonly #listed: ReadonlySet<Peer>
  readonly #links = new Map<Peer, Link>()
  readonly #bannedUntilMs = new Map<Peer, number>()
  readonly #dialling = new Set<Peer>()
  readonly #dialFailures = new Map<Peer, string>()
  #stack: Stack | undefined
  #upkeep: NodeJS.Timeout | undefined

  constructor(options: TransportOptions, events: TransportEvents) {
    this.#options = options
    this.#events = events
    this.#topic = topicOf(options.identity)
    this.#listed = new Set(options.peers.map(({ id }) => id))
  }

  /** The peers that have greeted us and are still connected. */
  get peers(): Peer[] {
    return [...this.#links].filter(([, link]) => link.greeted).map(([peer]) => peer)
  }

  /** Starts to listen and dial, and gives the port. */
  async start(): Promise<number> {
    const stack = await createStack({ ...this.#options, topic: this.#topic, gater: this.#gater() })
    this.#stack = stack
    const { gossip } = stack.services
    for (const protocol of gossip.protocols) stack.use(protocol, this.#guardGossip)
    gossip.topicValidators.set(this.#topic, (peer, { data }) => this.#validate(peer.toString(), data))
    await stack.handle(directProtocol, (stream, connection) => this.#linkOf(connection).attach(stream), {
      maxInboundStreams: 1,
    })
    stack.addEventListener('connection:open', ({ detail }) => this.#opened(detail))
    stack.addEventListener('connection:close', ({ detail }) => this.#hangUp(detail.remotePeer.toString()))
    try {
      await stack.start()
    } catch (cause) {
      const reason = /\bE[A-Z]{4,}\b/.exec((cause as Error).message)?.[0] ?? 'not an address of this machine'
      const address = formatAddress(this.#options.listen)
      throw new QuorateError('cannot-listen', `cannot listen for peers on ${address}: ${reason}`, { cause })
    }
    gossip.subscribe(this.#topic)
    this.#upkeep = setInterval(() => this.#keepUp(), upkeepMs)
    this.#keepUp()
    return Number(
      stack
        .getMultiaddrs()[0]
        ?.getComponents()
        .find(({ name }) => name === 'tcp')?.value,
    )
  }

  async stop(): Promise<void> {
    clearInterval(this.#upkeep)
    for (const peer of this.#links.keys()) this.#hangUp(peer)
    await this.#stack?.stop()
  }

  /** What is too long for gossipsub goes to each peer directly, and nodes forward what comes that way. */
  broadcast(bytes: Uint8Array): void {
    if (bytes.length + gossipEnvelopeBytes > maxGossipFrameBytes) {
      for (const link of this.#links.values()) link.send(bytes)
      return
    }
    // Publishing fails only while the stack starts or stops, and the node sends again what matters.
    this.#stack?.services.gossip.publish(this.#topic, bytes).catch(() => undefined)
  }

  send(peer: Peer, bytes: Uint8Array): void {
    this.#links.get(peer)?.send(bytes)
  }

  /** Disconnects a peer that is at fault, and turns it away for a minute. */
  drop(peer: Peer, code: string, detail: string): void {
    if (this.#bannedUntilMs.has(peer)) return
    if (this.#bannedUntilMs.size < maxBans || this.#listed.has(peer)) {
      this.#bannedUntilMs.set(peer, performance.now() + banMs)
    }
    this.#events.refuse(peer, code, detail)
    this.#links.get(peer)?.end()
    // Later, because the node may be the caller and must not be called back.
    setImmediate(() => this.#hangUp(peer))
  }

  #gater(): ConnectionGater {
    return {
      denyDialPeer: (id) => !this.#listed.has(id.toString()),
      denyInboundEncryptedConnection: (id) => this.#turnsAway(id),
      // A ban can begin, and the last place be taken, during the rest of the handshake.
      denyInboundUpgradedConnection: (id) => this.#turnsAway(id),
      denyOutboundUpgradedConnection: (id) => this.#bannedUntilMs.has(id.toString()),
    }
  }

  #turnsAway(id: PeerId): boolean {
    const peer = id.toString()
    const { allow } = this.#options
    if (this.#bannedUntilMs.has(peer)) return true
    if (present(this.#stack).getConnections(id).length >= maxConnectionsPerPeer) return true
    if (this.#listed.has(peer) || allow?.includes(peer)) return false
    if (allow) this.drop(peer, 'peer-not-allowed', 'it is in neither peers nor allow')
    const strangers = [...this.#links.keys()].filter((other) => !this.#listed.has(other))
    return allow !== undefined || strangers.length >= maxStrangers
  }

  /** Gossipsub reads from a peer only once it has greeted us, and all that it reads counts against the rates. */
  readonly #guardGossip: StreamMiddleware = async (stream, connection, next) => {
    if (stream.direction === 'inbound') {
      const link = this.#linkOf(connection)
      await link.greeting
      // After gossipsub has its own listener: the first listener takes whatever has been buffered.
      setImmediate(() => stream.addEventListener('message', ({ data }) => link.charge(1, data.byteLength)))
    }
    next(stream, connection)
  }

  #validate(peer: Peer, bytes: Uint8Array): Promise<TopicValidatorResult> {
    return new Promise((resolve) => {
      const link = this.#links.get(peer)
      if (!link?.greeted || !link.charge(1, 0)) return resolve(gossipResults.ignore)
      this.#events.receive(peer, detach(bytes), (verdict) => resolve(gossipResults[verdict]))
    })
  }

  #linkOf(connection: Connection): Link {
    const peer = connection.remotePeer.toString()
    const link =
      this.#links.get(peer) ??
      new Link(this.#options.identity, this.#options.rates, {
        greeted: () => {
          this.#dialFailures.delete(peer)
          this.#events.connect(peer)
        },
        receive: (bytes) => this.#events.receive(peer, bytes),
        drop: (code, detail) => this.drop(peer, code, detail),
        closed: () => setImmediate(() => this.#links.get(peer) === link && this.#hangUp(peer)),
      })
    this.#links.set(peer, link)
    return link
  }

  #opened(connection: Connection): void {
    const link = this.#linkOf(connection)
    if (connection.direction === 'inbound') return
    connection
      .newStream(directProtocol)
      .then((stream) => link.attach(stream))
      .catch((error: Error) => connection.abort(error))
  }

  /** Ends all of a peer's connections together, since gossipsub may have its stream on any of them. */
  #hangUp(peer: Peer): void {
    const link = this.#links.get(peer)
    this.#links.delete(peer)
    link?.end()
    for (const connection of present(this.#stack).getConnections()) {
      if (connection.remotePeer.toString() === peer) connection.abort(new Error('hung up'))
    }
    if (link?.greeted) this.#events.disconnect(peer)
  }

  #keepUp(): void {
    const stack = present(this.#stack)
    const nowMs = performance.now()
    for (const [peer, untilMs] of this.#bannedUntilMs) {
      if (untilMs <= nowMs) this.#bannedUntilMs.delete(peer)
    }
    this.#checkLinks(new Set(stack.services.gossip.getSubscribers(this.#topic).map(String)), nowMs)
    for (const peer of this.#options.peers) {
      const busy = [this.#links, this.#dialling, this.#bannedUntilMs].some((group) => group.has(peer.id))
      if (!busy && peer.id !== stack.peerId.toString()) this.#dial(stack, peer)
    }
  }

  /** Gossipsub silently forgets a peer whose stream fails or holds an oversized frame. */
  #checkLinks(gossiping: ReadonlySet<Peer>, nowMs: number): void {
    for (const [peer, link] of this.#links) {
      if (link.greeted && gossiping.has(peer)) {
        if (!link.established) this.#events.gossiping(peer)
        link.established = true
        link.lapses = 0
      } else if (!link.established) {
        if (nowMs - link.openedAtMs > greetingTimeoutMs) this.#hangUp(peer)
      } else if (++link.lapses > 1) {
        // Not at the first lapse, which may be a connection that is just closing.
        this.drop(peer, 'peer-gossip-ended', 'it left the topic, or sent a frame that gossipsub refused')
      }
    }
  }

  #dial(stack: Stack, peer: Address & { readonly id: Peer }): void {
    this.#dialling.add(peer.id)
    stack
      .dial(toMultiaddr(peer).encapsulate(`/p2p/${peer.id}`))
      .catch(({ message }: Error) => {
        if (this.#dialFailures.get(peer.id) !== message) this.#events.unreachable(peer.id, message)
        this.#dialFailures.set(peer.id, message)
      })
      .finally(() => this.#dialling.delete(peer.id))
  }
}
