import { QuorateError } from '../../basics/index.js'
import type { Types } from '../../chain/model.js'
import type { Assumptions } from '../checkers/assumptions.js'
import { formatDuration } from '../duration.js'
import { Byzantium } from '../faults/byzantine.js'
import type { End, FaultLog } from '../faults/log.js'
import { Outages } from '../faults/outages.js'
import { Weather } from '../faults/weather.js'
import type { Member } from '../world/member.js'
import type { World } from '../world/world.js'
import type { Load } from './load.js'
import { type Action, type NodeName, namedNodes } from './steps.js'

/** By name, since an engine from another folder may have its own copy of the class. */
function isRefusal(error: unknown): error is QuorateError {
  return error instanceof Error && error.name === 'QuorateError'
}

/** Carries out the steps of a scenario. */
export class Director<T extends Types> {
  /** Commands of scheduled steps that a node refused, in sentences. */
  readonly refusals: string[] = []
  readonly #world: World<T>
  readonly #log: FaultLog
  readonly #assumptions: Assumptions<T>
  readonly #load: Load<T>
  readonly #weather: Weather<T>
  readonly #outages: Outages<T>
  readonly #byzantium: Byzantium<T>

  constructor(world: World<T>, log: FaultLog, assumptions: Assumptions<T>, load: Load<T>) {
    this.#world = world
    this.#log = log
    this.#assumptions = assumptions
    this.#load = load
    this.#weather = new Weather(world, log)
    this.#outages = new Outages(world, log, this.#weather)
    this.#byzantium = new Byzantium(world, log, this.#outages)
  }

  /** Starts every node but those that join later. */
  open(late: ReadonlySet<NodeName>): void {
    for (const member of this.#world.members) {
      if (late.has(member.name)) this.#outages.absent(member, 'join')
      else member.start()
    }
  }

  /** Performs an action at its time. A command that is refused then is noted, since engines have different ones. */
  schedule(action: Action): void {
    const { timeline } = this.#world
    timeline.after(action.at, () => {
      try {
        this.perform(action)
      } catch (error) {
        if (!isRefusal(error) || !('node' in action)) throw error
        const step = action.do === 'command' ? action.method : 'a change of stake'
        this.refusals.push(
          `At ${formatDuration(timeline.nowMs)} node ${action.node} refused ${step}: ${error.message}`,
        )
      }
    })
  }

  /** Performs an action now. */
  perform(action: Action): void {
    for (const { name } of namedNodes(action)) this.#world.member(name)
    const end = this.#begin(action)
    if (end && 'for' in action && action.for !== undefined) this.#world.timeline.after(action.for, end)
  }

  /** A member that is up. */
  running(name: NodeName): Member<T> {
    const member = this.#world.member(name)
    if (!member.node) throw new QuorateError('node-down', `node ${name} is down`)
    return member
  }

  /** Puts the signer's id in place of each `$node:4`, at any depth. */
  resolve(params: unknown): unknown {
    const { engine } = this.#world.blueprint.software
    if (Array.isArray(params)) return params.map((item) => this.resolve(item))
    if (params && Object.getPrototypeOf(params) === Object.prototype) {
      return Object.fromEntries(Object.entries(params).map(([key, item]) => [key, this.resolve(item)]))
    }
    const index = typeof params === 'string' ? /^\$node:(\d+)$/.exec(params)?.[1] : undefined
    if (index === undefined) return params
    const { keys } = this.#world.member(Number(index))
    if (keys === undefined) throw new QuorateError('no-keys', `node ${index} only follows, and has no keys`)
    return engine.identify(keys)
  }

  #begin(action: Action): End | undefined {
    switch (action.do) {
      case 'load':
        return this.#load.begin(action)
      case 'link':
        return this.#weather.link(action)
      case 'partition':
        return this.#weather.partition(action.groups)
      case 'cut':
        return this.#weather.cut(action.from, action.to)
      case 'skew':
        return this.#weather.skew(action)
      case 'twin':
        return this.#byzantium.twin(action)
      case 'silence':
      case 'withhold':
      case 'delay':
      case 'corrupt':
      case 'replay':
        return this.#byzantium.misbehave(action)
      default:
        this.#trigger(action)
        return undefined
    }
  }

  #trigger(action: Action<'heal' | 'ambush' | 'command' | 'stake' | 'crash' | 'restart' | 'join'>): void {
    if (action.do === 'heal') this.#weather.heal()
    else if (action.do === 'ambush') this.#outages.ambush(action)
    else if (action.do === 'command') this.#command(action.node, action.method, action.params)
    else if (action.do === 'stake') {
      this.#command(action.node, 'stake_set', { stake: action.stake.toString() })
      this.#assumptions.restake(this.#world.member(action.node), action.stake)
    } else {
      for (const member of action.nodes.map((name) => this.#world.member(name))) {
        if (action.do !== 'crash') this.#outages.restart(member)
        else if (action.when === 'signing') this.#outages.crashWhileSigning(member, action.for)
        else this.#outages.crash(member, action.for)
      }
    }
  }

  #command(name: NodeName, method: string, params: unknown): void {
    const resolved = this.resolve(params)
    const refusal = this.running(name).call((node) => {
      try {
        return node.command(method, resolved)
      } catch (error) {
        if (isRefusal(error)) return error
        throw error
      }
    })
    if (refusal) throw refusal
    this.#log.touch()
  }
}
