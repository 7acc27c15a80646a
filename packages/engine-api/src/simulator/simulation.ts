import { type Id, present, stale, type Verdict } from '../basics/index.js'
import type { Types } from '../chain/model.js'
import type { ConsensusEngine, EngineFactory } from '../engine.js'
import { frameOf } from '../node/codec.js'
import type { Node } from '../node/node.js'
import { exportChain } from '../node/store.js'
import { parseSettings } from '../settings.js'
import { Assumptions } from './checkers/assumptions.js'
import type { Violation } from './checkers/findings.js'
import { type Inquiry, startCheckers } from './checkers/index.js'
import { type Duration, parseDuration } from './duration.js'
import { FaultLog } from './faults/log.js'
import { defaultSeed, prepare, type SimulationOptions } from './options.js'
import { ancestorAt, Blocks } from './records/blocks.js'
import { type Election, Notices, type Report } from './records/notices.js'
import { Transactions } from './records/transactions.js'
import { digestOf, type Records, type RunResult, summarize } from './result.js'
import { Director } from './scenario/director.js'
import { Load } from './scenario/load.js'
import { type NodeName, type ScenarioStep, stepSchema } from './scenario/steps.js'
import { type Blueprint, World } from './world/world.js'

/**
 * A network of real nodes on a virtual clock, network and disks. Time passes only in `run`. The same options
 * and calls always give the same history.
 */
export class Simulation<T extends Types = Types> {
  /** The engine that the honest nodes run. */
  readonly engine: ConsensusEngine<T>
  /** The network's settings, as `EngineFactory.create` takes them. */
  readonly config: unknown
  /** By node. One that only follows has none. */
  readonly keys: readonly (T['keys'] | undefined)[]
  readonly seed: number
  readonly #records: Records<T>
  readonly #log: FaultLog
  readonly #director: Director<T>
  readonly #inquire: Inquiry

  /** Use `simulate`. */
  constructor(
    blueprint: Blueprint<T>,
    { seed = defaultSeed, late, loadBody, observe }: SimulationOptions<T>,
  ) {
    const world = new World(blueprint)
    const blocks = new Blocks(world)
    const transactions = new Transactions(world, blocks)
    this.engine = blueprint.software.engine
    this.seed = seed
    this.config = blueprint.config
    this.keys = blueprint.nodes.map(({ keys }) => keys)
    this.#records = { world, blocks, transactions, notices: new Notices(world) }
    this.#log = new FaultLog(world.timeline)
    const assumptions = new Assumptions(world, this.#log)
    this.#inquire = startCheckers({ world, blocks, transactions, assumptions })
    this.#director = new Director(world, this.#log, assumptions, new Load(world, transactions, loadBody))
    if (observe)
      world.observer = ({ name }, event) => observe({ atMs: world.timeline.nowMs, node: name, event })
    this.#director.open(new Set(late))
  }

  /** Milliseconds since genesis. */
  get elapsedMs(): number {
    return this.#records.world.timeline.nowMs
  }

  /** The time on a clock with no skew, in milliseconds since 1970. */
  get nowMs(): number {
    return this.#records.world.startMs + this.elapsedMs
  }

  /** Lets time pass. Several short runs give the same as one long one. */
  run(duration: Duration): this {
    this.#records.world.timeline.advance(this.elapsedMs + parseDuration(duration))
    return this
  }

  /** Runs, a block's time at once, until `condition` holds or `limit` has passed. */
  runUntil(condition: (net: this) => boolean, limit: Duration): this {
    const endMs = this.elapsedMs + parseDuration(limit)
    const sliceMs = Math.max(1, Math.ceil(this.engine.blockMs))
    while (this.elapsedMs < endMs && !condition(this)) this.run(Math.min(sliceMs, endMs - this.elapsedMs))
    return this
  }

  /** Performs any step of a scenario: at once, or if it has an `at`, that long from now. */
  apply(step: ScenarioStep): this {
    const action = parseSettings(stepSchema, step, 'bad-step')
    if (step.at === undefined) this.#director.perform(action)
    else this.#director.schedule(action)
    return this
  }

  /** Splits the network, in place of any earlier partition. The nodes in no group form one more. */
  partition(...groups: readonly (readonly NodeName[])[]): this {
    return this.apply({ do: 'partition', groups: [...groups] })
  }

  /** Ends the partition and all one-way cuts. */
  heal(): this {
    return this.apply({ do: 'heal' })
  }

  /** Submits transactions of `bytes` each at an even rate, in place of any earlier load. Zero stops it. */
  load(perSecond: number, bytes?: number): this {
    return this.apply({ do: 'load', perSecond, bytes })
  }

  /** Cuts the power of nodes. A write that was not confirmed may be lost. */
  crash(...nodes: readonly NodeName[]): this {
    return this.apply({ do: 'crash', nodes })
  }

  /** Starts nodes from their disks. One that is up crashes first. */
  restart(...nodes: readonly NodeName[]): this {
    return this.apply({ do: 'restart', nodes })
  }

  /** Runs each node's keys on a second machine, named as in `2b`. Both then count as Byzantine. */
  twin(...nodes: readonly number[]): this {
    return this.apply({ do: 'twin', nodes })
  }

  /** Gives a node an operator's command, and throws if it is refused. `$node:4` stands for that node's id. */
  command(node: NodeName, method: string, params?: unknown): this {
    return this.apply({ do: 'command', node, method, params })
  }

  /** Asks a node a read-only question. */
  query(node: NodeName, method: string, params?: unknown): unknown {
    return this.node(node).query(method, this.#director.resolve(params))
  }

  /** Submits a transaction made with `encodeTransaction`, for the checkers to follow. */
  submit(node: NodeName, transaction: Uint8Array): Verdict<Id> {
    const { world, transactions } = this.#records
    return transactions.submit(world.member(node), transaction) ?? stale('node-down', `node ${node} is down`)
  }

  /** Sends an engine's message in a node's name, by gossip or only `to` some. The node then counts as Byzantine. */
  inject(from: NodeName, bytes: Uint8Array, to?: readonly NodeName[]): this {
    const { world } = this.#records
    const member = world.member(from)
    const frame = frameOf({ bytes })
    member.honest = false
    if (to) for (const name of to) member.send(world.member(name).port.peer, frame)
    else member.broadcast(frame)
    return this
  }

  /** A node that is up. A restart makes a new one. */
  node(name: NodeName): Node<T> {
    return present(this.#director.running(name).node)
  }

  /** A node's stored chain, as `verifyChain` takes it. */
  exportChain(name: NodeName): Uint8Array[] {
    const member = this.#records.world.member(name)
    return [...exportChain((key) => member.read(key))]
  }

  /** The height of the highest block on the chain of every honest node that is up. */
  agreedHeight(): number {
    return this.#records.blocks.agreed().height
  }

  /** Whether the honest nodes have agreed on `blocks` new blocks since the last fault, and no transaction waits. */
  hasRecovered(blocks = 1): boolean {
    const { calmSinceMs = Number.POSITIVE_INFINITY } = this.#log
    const agreed = this.#records.blocks.agreed()
    return (
      ancestorAt(agreed, agreed.height - blocks + 1).seenMs > calmSinceMs &&
      this.#records.world.witnesses().every(({ node }) => node?.status().queues.mempool === 0)
    )
  }

  /** What honest nodes have reported, of one code or all. The first thousand of each code are kept. */
  reports(code?: string): Report[] {
    return this.#records.notices.reports.filter((report) => code === undefined || report.code === code)
  }

  /** Every election that an honest node has tallied. */
  elections(): Election[] {
    return [...this.#records.notices.elections.values()]
  }

  /** What the checkers find wrong, leaving out what the engine's assumptions excuse. */
  violations(): Violation[] {
    return this.#findings().filter(({ excuse }) => !excuse)
  }

  /** A fingerprint of the history so far. */
  digest(): Id {
    return digestOf(this.#records)
  }

  /** Runs the checkers and sums up the history so far. */
  result(): RunResult {
    return this.#summarize(this.#findings())
  }

  /**
   * Like `result`, but awaits `pause` after each megabyte of the chains that it checks. Native libraries free
   * their memory only when the event loop turns. No time may pass in the network meanwhile.
   */
  async resultWithPauses(pause: () => Promise<unknown>): Promise<RunResult> {
    const inquiry = this.#inquire()
    for (let step = inquiry.next(); ; step = inquiry.next()) {
      if (step.done) return this.#summarize(step.value)
      await pause()
    }
  }

  #findings(): Violation[] {
    const inquiry = this.#inquire()
    for (let step = inquiry.next(); ; step = inquiry.next()) if (step.done) return step.value
  }

  #summarize(findings: Violation[]): RunResult {
    return summarize(this.#records, findings, this.#log.windows, this.#director.refusals)
  }
}

/**
 * Starts a network of an engine's nodes, with the clock at genesis.
 *
 * @example
 * const net = await simulate(engine, { nodes: 4, seed: 7 })
 * net.partition([0, 1], [2, 3]).run('5m').heal().run('10m')
 * net.violations() // []
 */
export async function simulate<T extends Types>(
  factory: EngineFactory<T>,
  options: SimulationOptions<T> = {},
): Promise<Simulation<T>> {
  return new Simulation(await prepare(factory, options), options)
}
