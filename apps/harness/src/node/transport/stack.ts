import { hash } from 'node:crypto'
import { isIP } from 'node:net'
import { type GossipSub, gossipsub, StrictNoSign } from '@libp2p/gossipsub'
import { type Identify, identify } from '@libp2p/identify'
import type { ConnectionGater, Libp2p, PrivateKey } from '@libp2p/interface'
import { noise } from '@libp2p/noise'
import { tcp } from '@libp2p/tcp'
import { yamux } from '@libp2p/yamux'
import { type Multiaddr, multiaddr } from '@multiformats/multiaddr'
import { createLibp2p } from 'libp2p'
import type { Address } from '../../network/address.js'
import { provideWithResolvers } from './with-resolvers.js'

/** The longest frame that gossipsub can encode. */
export const maxGossipFrameBytes = 4 << 20
/** The most bytes that wait for a slow peer, on each protocol. */
export const maxBacklogBytes = 32 << 20

/** Long enough for a peer that is busy catching up. */
const handshakeMs = 15_000

export type Stack = Libp2p<{ identify: Identify; gossip: GossipSub }>

export function toMultiaddr({ host, port }: Address): Multiaddr {
  return multiaddr(`/${isIP(host) ? `ip${isIP(host)}` : 'dns'}/${host}/tcp/${port}`)
}

/** libp2p would keep a record of every id that has ever connected, and ids cost nothing. */
function forgetDepartedPeers(stack: Stack): void {
  stack.addEventListener('peer:disconnect', ({ detail: id }) => {
    // Later, because libp2p first reads the record to tell gossipsub that the peer has left.
    setImmediate(() => {
      if (stack.getConnections(id).length === 0) stack.peerStore.delete(id).catch(() => undefined)
    })
  })
}

/** libp2p over TCP, Noise and Yamux, with gossipsub on one topic and no discovery. It is not yet started. */
export async function createStack(options: {
  readonly privateKey: PrivateKey
  readonly listen: Address
  readonly topic: string
  readonly gater?: ConnectionGater
}): Promise<Stack> {
  provideWithResolvers()
  const stack = await createLibp2p({
    start: false,
    privateKey: options.privateKey,
    addresses: { listen: [toMultiaddr(options.listen).toString()] },
    transports: [tcp()],
    connectionEncrypters: [noise()],
    streamMuxers: [yamux({ maxInboundStreams: 16, streamOptions: { initialStreamWindowSize: 4 << 20 } })],
    connectionGater: options.gater,
    connectionManager: {
      maxConnections: 1024,
      dialTimeout: handshakeMs,
      addressDialTimeout: handshakeMs,
      inboundUpgradeTimeout: handshakeMs,
      // A second, from one address, which all the nodes of a devnet share.
      inboundConnectionThreshold: 64,
      maxIncomingPendingConnections: 64,
    },
    services: {
      identify: identify(),
      gossip: gossipsub({
        // Engines sign their own messages, so a message is named by its content.
        globalSignaturePolicy: StrictNoSign,
        msgIdFn: ({ data }) => hash('sha256', data, 'buffer'),
        msgIdToStrFn: (id) => Buffer.from(id.buffer, id.byteOffset, id.length).toString('latin1'),
        allowedTopics: [options.topic],
        allowPublishToZeroTopicPeers: true,
        ignoreDuplicatePublishError: true,
        fallbackToFloodsub: false,
        batchPublish: true,
        tagMeshPeers: false,
        seenTTL: 30_000,
        maxInboundDataLength: maxGossipFrameBytes,
        maxOutboundBufferSize: maxBacklogBytes,
        scoreParams: { IPColocationFactorWeight: 0, retainScore: 60_000 },
      }),
    },
  })
  forgetDepartedPeers(stack)
  return stack
}
