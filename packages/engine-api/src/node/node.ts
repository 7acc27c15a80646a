import { type Id, Recent, stale, unwrap, type Verdict } from '../basics/index.js'
import { type Application, orderedLog } from '../chain/application.js'
import { idsOf, type Place } from '../chain/ledger.js'
import type { Chain, Header, Types } from '../chain/model.js'
import type { ConsensusEngine } from '../engine.js'
import type { Input, Replica } from '../replica.js'
import { Blobs } from './blobs.js'
import { Blockchain } from './blockchain.js'
import { type Codec, createCodec, frameOf, type Message } from './codec.js'
import { type Context, type MakeCounts, sendToNeighbours } from './context.js'
import { Driver } from './driver.js'
import type { Host, NodeEvent, Peer, Relay } from './host.js'
import { Intake } from './intake.js'
import { readJournalRecords, SigningJournal } from './journal.js'
import { defaultLimits, type Limits, never } from './limits.js'
import { Payloads } from './payloads.js'
import { loadRoot, replay } from './restart.js'
import { Store } from './store.js'
import { Sync } from './sync.js'
import { TransactionGossip } from './transactions.js'
import { Writer } from './writer.js'

/** What a node is made of. */
export interface NodeOptions<T extends Types> {
  readonly engine: ConsensusEngine<T>
  readonly host: Host<T>
  /** The replica's randomness. */
  readonly seed: Uint8Array
  /** By default `orderedLog`. */
  readonly application?: Application
  /** Without keys the node only follows. */
  readonly keys?: T['keys']
  /** Every record of the signing journal. Starting with less than was written risks a double signature. */
  readonly journal?: ReadonlyMap<string, Uint8Array>
  readonly limits?: Partial<Limits>
  /** With these two a simulator lets its nodes share work and memory. Other hosts leave them out. */
  readonly codec?: Codec<T>
  readonly counts?: MakeCounts
}

/** Where a node stands. */
export interface NodeStatus {
  readonly head: Header
  readonly anchor: Header
  /** Of the head's chain, genesis and boosts included. */
  readonly weight: bigint
  readonly halted: boolean
  readonly peers: number
  /** The length of each queue. */
  readonly queues: Readonly<
    Record<'mempool' | 'parked' | 'notes' | 'blobs' | 'errands' | 'blocks' | 'receipts', number>
  >
}

const rememberedNotes = 131_072
const haltedRefusal = stale('halted', 'the node has halted on two conflicting final blocks')

/** One participant of a network, for any engine. It does no I/O: its host brings it time, messages and a disk. */
export class Node<T extends Types = Types> {
  readonly limits: Limits
  readonly #context: Context<T>
  readonly #neighbours = new Set<Peer>()
  readonly #writer: Writer<T>
  readonly #blobs: Blobs<T>
  readonly #sync: Sync<T>
  readonly #intake: Intake<T>
  readonly #payloads: Payloads<T>
  readonly #transactions: TransactionGossip<T>
  readonly #replica: Replica<T>
  readonly #driver: Driver<T>
  #inputs: Input<T>[] = []
  #wake = false
  #halted = false
  #timerMs = never

  constructor({ engine, host, seed, keys, application = orderedLog, ...options }: NodeOptions<T>) {
    const enter = (work: () => void): void => {
      work()
      this.#settle()
    }
    const writer = new Writer(host, enter)
    const store = new Store(
      (key) => writer.read(key),
      (key, value) => writer.putChain(key, value),
    )
    const limits = { ...defaultLimits, ...options.limits }
    const parts = {
      engine,
      application,
      limits,
      store,
      codec: options.codec ?? createCodec(engine),
      emit: (event: NodeEvent<T>) => this.#emit(event),
    }
    const tell = (input: Input<T>): void => {
      if (input.kind === 'wake') this.#wake = true
      else this.#inputs.push(input)
    }
    const context = {
      ...parts,
      host,
      chain: new Blockchain(parts, loadRoot(parts)),
      neighbours: this.#neighbours,
      counts: options.counts ?? (() => new Recent<string, number>(rememberedNotes)),
      tell,
    }
    const { saved, sent } = readJournalRecords(options.journal ?? new Map())
    const journal = new SigningJournal(sent, (key, value) => writer.putJournal(key, value))
    this.limits = limits
    this.#context = context
    this.#writer = writer
    this.#blobs = new Blobs(context)
    this.#sync = new Sync(context)
    this.#intake = new Intake(context, this.#blobs, this.#sync)
    this.#payloads = new Payloads(context, this.#blobs)
    this.#transactions = new TransactionGossip(context)
    this.#replica = engine.start({ keys, seed, saved, sent: sent.map(({ bytes }) => bytes) })
    this.#driver = new Driver(context, {
      replica: this.#replica,
      journal,
      writer,
      intake: this.#intake,
      blobs: this.#blobs,
      payloads: this.#payloads,
      enter,
    })
  }

  get chain(): Chain<T> {
    return this.#context.chain
  }

  /** Replays the stored chain, sends the journal's messages again and wakes the replica. Call it once, first. */
  start(): void {
    const { host, store } = this.#context
    replay(this.#context, this.#intake, () => this.#stepInputs(host.now()))
    const halt = store.halt()
    if (halt) {
      this.#halted = true
      host.emit({ kind: 'halted', ...halt })
      return
    }
    this.#wake = true
    this.#driver.resend()
    this.#settle()
  }

  /** Makes a peer a neighbour: one that gets this node's status and retransmissions. */
  connect(peer: Peer): void {
    this.#neighbours.add(peer)
    if (this.#halted) return
    this.#sync.greet(peer)
    this.#driver.resend(peer)
    this.#settle()
  }

  disconnect(peer: Peer): void {
    this.#neighbours.delete(peer)
    this.#sync.forget(peer)
    this.#settle()
  }

  /** Takes a peer's message. For one that came by gossip, `relay` is called once, now or within a batch's time. */
  receive(from: Peer, frame: Uint8Array, relay?: Relay): void {
    const message = this.#halted ? haltedRefusal : this.#context.codec.open(frame)
    if (message.ok) this.#dispatch(from, message.value, relay)
    else if (message.kind !== 'invalid') relay?.('ignore')
    else {
      relay?.('reject')
      this.#emit({ kind: 'refused', refusal: message, from })
    }
    this.#settle()
  }

  /** Does what has fallen due. The host calls it when `Host.wakeAt` says. */
  tick(): void {
    this.#timerMs = never
    this.#settle()
  }

  /** Takes a transaction made with `encodeTransaction`, and gives its id. Submitting it again changes nothing. */
  submit(transaction: Uint8Array): Verdict<Id> {
    const verdict = this.#halted ? haltedRefusal : this.#transactions.submit(transaction)
    this.#settle()
    return verdict
  }

  /** Takes a note that speaks for itself, such as a certificate, from anyone, and spreads it if it is valid. */
  offer(note: Uint8Array): Verdict<undefined> {
    const item = this.#halted ? haltedRefusal : this.#context.codec.item(note)
    const verdict = item.ok ? this.#intake.offer(item.value) : item
    this.#settle()
    return verdict
  }

  /** Carries out an operator's command, or throws a `QuorateError`. */
  command(method: string, params?: unknown): void {
    const { engine, host } = this.#context
    const command = engine.parseCommand(method, params)
    if (this.#halted) unwrap(haltedRefusal)
    this.#driver.step({ kind: 'command', command }, host.now())
    this.#settle()
  }

  /** Asks the application, then the replica, then the engine. Throws a `QuorateError` if none has the method. */
  query(method: string, params?: unknown): unknown {
    const { application, engine, chain } = this.#context
    let answer = application.query?.(chain.tip.data.executed?.state, method, params)
    if (answer === undefined) answer = this.#replica.query?.(method, params, chain)
    return answer === undefined ? engine.query(method, params, chain) : answer
  }

  /** Where a transaction is: in the mempool, or on the head's chain. Forgotten once it is anchored and expired. */
  locate(id: Id): Readonly<Place> | 'waiting' | undefined {
    const { chain } = this.#context
    return chain.mempool.get(id) ? 'waiting' : chain.locate(id)
  }

  /** The ids of the transactions that the head's chain applies at a height, however old. */
  transactionsAt(height: bigint): Id[] {
    return idsOf(this.#context.store.receipts(height))
  }

  status(): NodeStatus {
    const { tip, tree, mempool, ledger } = this.#context.chain
    return {
      head: tip.entry.header,
      anchor: tree.anchor.entry.header,
      weight: tip.total,
      halted: this.#halted,
      peers: this.#neighbours.size,
      queues: {
        mempool: mempool.size,
        parked: this.#intake.parking.size,
        notes: this.#intake.notes.waiting,
        blobs: this.#blobs.wanted,
        errands: this.#sync.errands,
        blocks: tree.size,
        receipts: ledger.size,
      },
    }
  }

  #dispatch(from: Peer, message: Message<T>, relay?: Relay): void {
    if (message.kind === 'engine')
      this.#intake.receive(message.item, { from, route: relay ? 'gossip' : 'forward', relay })
    else if (message.kind === 'transactions') this.#transactions.receive(from, message.transactions, relay)
    // The rest pass between two nodes, and mean nothing in gossip.
    else if (relay) relay('reject')
    else if (message.kind === 'status') this.#sync.hear(from, message)
    else if (message.kind === 'get-blocks') this.#sync.serve(from, message)
    else if (message.kind === 'get-blob') this.#blobs.serve(from, message.id)
    else this.#sync.answer(from, message.more, () => this.#intake.receiveRun(message.items, from))
  }

  /** Ends every call into the node: works until nothing is left to do, then writes and sets the timer. */
  #settle(): void {
    const { host, chain } = this.#context
    const nowMs = host.now()
    const { notes } = this.#intake
    while (!this.#halted) {
      if (nowMs >= notes.dueMs) notes.verify()
      if (
        this.#stepInputs(nowMs) ||
        this.#writer.release() ||
        this.#intake.retry(nowMs) ||
        this.#payloads.retry()
      )
        continue
      if (!this.#wake && nowMs < this.#driver.dueMs) break
      this.#wake = false
      this.#driver.step({ kind: 'wake' }, nowMs)
    }
    if (!this.#halted) {
      chain.prune()
      if (nowMs >= this.#blobs.dueMs) this.#blobs.tick(nowMs)
      if (nowMs >= this.#sync.dueMs) this.#sync.tick(nowMs)
      if (nowMs >= this.#transactions.dueMs) this.#transactions.tick(nowMs)
      const dueMs = Math.min(
        notes.dueMs,
        this.#driver.dueMs,
        this.#intake.parking.dueMs,
        this.#blobs.dueMs,
        this.#sync.dueMs,
        this.#transactions.dueMs,
      )
      if (dueMs !== this.#timerMs) host.wakeAt(dueMs)
      this.#timerMs = dueMs
    }
    this.#writer.flush()
  }

  #stepInputs(nowMs: number): boolean {
    if (this.#inputs.length === 0) return false
    const inputs = this.#inputs
    this.#inputs = []
    for (const input of inputs) if (!this.#halted) this.#driver.step(input, nowMs)
    return true
  }

  #emit(event: NodeEvent<T>): void {
    const { host, chain, store } = this.#context
    if (chain.replaying || this.#halted) return
    if (event.kind === 'head') {
      this.#wake = true
      for (const { transactions } of event.reverted) this.#transactions.reclaim(transactions)
    }
    if (event.kind === 'halted') {
      this.#halted = true
      store.putHalt(event)
      for (const bytes of event.evidence) sendToNeighbours(this.#context, frameOf({ bytes }))
    }
    if (event.kind === 'anchored' || event.kind === 'halted') this.#writer.afterWrite(() => host.emit(event))
    else host.emit(event)
  }
}
