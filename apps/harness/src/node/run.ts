import { randomBytes } from 'node:crypto'
import { setImmediate as nextTurn } from 'node:timers/promises'
import {
  exportChain,
  type Id,
  Node,
  type NodeEvent,
  type Peer,
  present,
  type Types,
} from '@quorate/engine-api'
import { formatAddress } from '../network/address.js'
import { encodeChainFile } from '../network/chain-file.js'
import type { Network } from '../network/load.js'
import { ProcessHost } from './host.js'
import { type Log, logEvent } from './log.js'
import { Metrics } from './metrics.js'
import { Progress } from './progress.js'
import { callMethod } from './rpc/methods.js'
import { type RpcServer, serveRpc } from './rpc/server.js'
import type { NodeSetup } from './setup.js'
import { SigningJournal } from './signing-journal.js'
import { openStore, type Store } from './store.js'
import { Transport } from './transport/transport.js'

const defaultRates = { messagesPerSecond: 4000, bytesPerSecond: 64 << 20 }

/** A node that is up. */
export interface Started {
  readonly peerId: Peer
  readonly signer: Id | null
  readonly listen: string
  readonly rpc: string
  readonly height: number
}

/** A `Node` with its disk, its peers and its RPC port, from start to stop. */
export class RunningNode {
  /** Resolves with the cause if the node cannot go on. It must still be stopped. */
  readonly failure: Promise<unknown>
  readonly #network: Network
  readonly #setup: NodeSetup
  readonly #log: Log
  readonly #metrics = new Metrics()
  readonly #transport: Transport
  #fail: (error: unknown) => void = () => undefined
  #journal: SigningJournal | undefined
  #store: Store | undefined
  #host: ProcessHost | undefined
  #node: Node | undefined
  #progress: Progress | undefined
  #server: RpcServer | undefined

  constructor(network: Network, setup: NodeSetup, log: Log) {
    this.#network = network
    this.#setup = setup
    this.#log = log
    this.#transport = this.#createTransport()
    this.failure = new Promise((resolve) => {
      this.#fail = resolve
    })
  }

  /** Takes the locks, replays the stored chain, and opens the ports. If it throws, call `stop`. */
  async start(): Promise<Started> {
    const { paths, validator, privateKey, listen, rpc } = this.#setup
    const { identity } = this.#network
    this.#journal =
      validator && new SigningJournal(paths.journal, { network: identity.genesis, signer: validator.signer })
    this.#store = await openStore(paths.chain, identity, { create: true })
    const node = this.#startNode(this.#store)
    this.#server = await this.#serve(node)
    const port = await this.#transport.start()
    return {
      peerId: privateKey.publicKey.toString(),
      signer: validator?.signer ?? null,
      listen: formatAddress({ ...listen, port }),
      rpc: formatAddress({ ...rpc, port: this.#server.port }),
      height: Number(node.chain.head.header.height),
    }
  }

  /** Closes whatever is open. The journal's lock goes last. */
  async stop(): Promise<void> {
    await this.#host?.stop()
    await Promise.all([this.#server?.close(), this.#transport.stop()])
    await this.#store?.close()
    this.#journal?.release()
  }

  #startNode(store: Store): Node {
    const { engine, application, file } = this.#network
    const rollbackBlocks = file.limits?.rollbackBlocks
    this.#host = new ProcessHost({
      transport: this.#transport,
      store,
      journal: this.#journal,
      tick: () => node.tick(),
      emit: (event) => this.#observe(event),
      fail: this.#fail,
    })
    const node = new Node({
      engine,
      application,
      host: this.#host,
      seed: randomBytes(32),
      keys: this.#setup.validator?.keys,
      journal: this.#journal?.records,
      limits: rollbackBlocks === undefined ? {} : { rollbackBlocks },
    })
    this.#node = node
    node.start()
    this.#progress = new Progress(node)
    return node
  }

  #observe(event: NodeEvent<Types>): void {
    logEvent(this.#log, event)
    this.#metrics.count(event)
    this.#progress?.observe(event)
    if (event.kind === 'refused' && event.from !== undefined) {
      this.#transport.drop(event.from, event.refusal.code, event.refusal.detail)
    }
  }

  #createTransport(): Transport {
    const { identity, file } = this.#network
    const log = this.#log
    const enter = (call: (node: Node) => void): void => this.#host?.enter(() => call(present(this.#node)))
    const rates = {
      messagesPerSecond: file.limits?.peerMessagesPerSecond ?? defaultRates.messagesPerSecond,
      bytesPerSecond: file.limits?.peerBytesPerSecond ?? defaultRates.bytesPerSecond,
    }
    const { privateKey, listen } = this.#setup
    return new Transport(
      { privateKey, listen, identity, peers: file.peers, allow: file.allow, rates },
      {
        connect(peer) {
          log.info({ peer }, 'peer-connected')
          enter((node) => node.connect(peer))
        },
        gossiping: (peer) => log.debug({ peer }, 'peer-gossiping'),
        disconnect(peer) {
          log.info({ peer }, 'peer-disconnected')
          enter((node) => node.disconnect(peer))
        },
        receive: (peer, bytes, relay) => enter((node) => node.receive(peer, bytes, relay)),
        refuse: (peer, code, detail) => {
          log.warn({ peer, code, detail }, 'peer-dropped')
          this.#metrics.countDroppedPeer(code)
        },
        unreachable: (peer, detail) => log.info({ peer, detail }, 'peer-unreachable'),
      },
    )
  }

  #serve(node: Node): Promise<RpcServer> {
    const { privateKey, validator, token, rpc } = this.#setup
    const subject = {
      network: this.#network,
      node,
      host: present(this.#host),
      progress: present(this.#progress),
      peerId: privateKey.publicKey.toString(),
      signer: validator?.signer,
      peers: () => this.#transport.peers,
    }
    return serveRpc(rpc, {
      token,
      hostNames: [rpc.host, ...this.#network.file.peers.map(({ host }) => host)],
      call: (method, params, caller) => callMethod(subject, method, params, caller),
      metrics: () => this.#metrics.render({ ...node.status(), anchor: subject.progress.final }),
      chain: () => this.#chainFile(),
      failed: (error) => this.#log.error({ err: error }, 'rpc-failed'),
    })
  }

  /** The chain as it stands now, with a turn of the event loop between chunks so that consensus goes on. */
  async *#chainFile(): AsyncGenerator<Uint8Array> {
    const view = present(this.#store).view()
    try {
      for (const chunk of encodeChainFile(this.#network.identity.genesis, exportChain(view.read))) {
        yield chunk
        await nextTurn()
      }
    } finally {
      await view.close()
    }
  }
}
