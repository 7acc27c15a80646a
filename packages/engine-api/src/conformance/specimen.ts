import {
  digestId,
  encodeUint64,
  type Id,
  present,
  QuorateError,
  type Random,
  seededRandom,
} from '../basics/index.js'
import type { Chain, Entry, Types } from '../chain/model.js'
import type { ConsensusEngine, EngineFactory, Wire } from '../engine.js'
import { type Simulation, type SimulationOptions, simulate } from '../simulator/index.js'

/** The network on which an engine is tried. */
export type ConformanceOptions = Pick<
  SimulationOptions,
  'nodes' | 'seed' | 'stakes' | 'crypto' | 'blockMs' | 'committeeSize' | 'settings'
>

/** A message of a healthy run. */
export interface Sample<T extends Types> {
  readonly bytes: Uint8Array
  readonly wire: Wire<T>
}

/** What an engine did in a short run with a partition, for the rules to examine. */
export interface Specimen<T extends Types> {
  /** An engine that has seen nothing yet. */
  create(): Promise<ConsensusEngine<T>>
  readonly engine: ConsensusEngine<T>
  /** Every distinct message, in the order of its first appearance. */
  readonly samples: readonly Sample<T>[]
  /** Genesis and every valid block, on any fork. */
  readonly entries: ReadonlyMap<Id, Entry<T>>
  /** One node's chain, as `exportChain` gives it, and as it sees it. */
  readonly exported: readonly Sample<T>[]
  readonly chain: Chain<T>
  readonly nowMs: number
  readonly random: Random
}

/** Throws the failure of a rule unless `holds`. */
export function demand(holds: unknown, code: string, detail: string): asserts holds {
  if (!holds) throw new QuorateError(code, detail)
}

/** Throws the first violation of a run, under its own code. */
export function demandNoViolation<T extends Types>(net: Simulation<T>): void {
  const [first] = net.violations()
  if (first)
    throw new QuorateError(
      first.code,
      `node ${first.node} at ${first.atMs} ms: ${first.stack ?? first.detail}`,
    )
}

/** A factory whose engines have some methods replaced. */
export function amend<T extends Types>(
  factory: EngineFactory<T>,
  changes: (engine: ConsensusEngine<T>) => Partial<ConsensusEngine<T>>,
): EngineFactory<T> {
  return {
    name: factory.name,
    traits: factory.traits,
    devnet: (options) => factory.devnet(options),
    async create(config, options) {
      const engine = await factory.create(config, options)
      const changed = changes(engine)
      // An engine may be an instance of a class, whose methods need it as `this`.
      return new Proxy({} as ConsensusEngine<T>, {
        get(_target, name: keyof ConsensusEngine<T>) {
          const member = changed[name] ?? engine[name]
          return typeof member === 'function' ? member.bind(engine) : member
        },
      })
    },
  }
}

/** Runs an engine for about 40 blocks under load, with a partition in the middle. */
export async function collect<T extends Types>(
  factory: EngineFactory<T>,
  options: ConformanceOptions,
): Promise<Specimen<T>> {
  const messages = new Map<Id, Uint8Array>()
  const entries = new Map<Id, Entry<T>>()
  const tapped = amend(factory, (engine) => ({
    decode(bytes) {
      messages.set(digestId(bytes), bytes)
      return engine.decode(bytes)
    },
  }))
  const net = await simulate(tapped, {
    ...options,
    observe({ event }) {
      if (event.kind === 'block') entries.set(event.entry.header.id, event.entry)
    },
  })
  const { blockMs, genesis } = net.engine
  entries.set(genesis.header.id, genesis)
  const half = net.keys.map((_keys, index) => index).filter((index) => index % 2 === 0)
  net.apply({ do: 'load', perSecond: 3000 / blockMs, bytes: 20_000 })
  net
    .run(12 * blockMs)
    .partition(half)
    .run(8 * blockMs)
    .heal()
    .run(25 * blockMs + 2000)
  demandNoViolation(net)
  demand(
    net.agreedHeight() >= 5,
    'no-progress',
    `the nodes agree on ${net.agreedHeight()} blocks after the time of 45`,
  )
  const create = (): Promise<ConsensusEngine<T>> => factory.create(net.config, { crypto: options.crypto })
  const engine = await create()
  const sampleOf = (bytes: Uint8Array): Sample<T> => {
    const wire = engine.decode(bytes)
    demand(wire.ok, 'order-dependent', 'a new engine cannot decode a message that a used one could')
    return { bytes, wire: wire.value }
  }
  return {
    create,
    engine,
    samples: [...messages.values()].map(sampleOf),
    entries,
    exported: net.exportChain(0).map(sampleOf),
    chain: net.node(0).chain,
    nowMs: net.nowMs,
    random: seededRandom(encodeUint64(options.seed ?? 1), 'conformance'),
  }
}

/** Up to `count` of the items, drawn without repeats. */
export function draw<V>(items: readonly V[], count: number, random: Random): V[] {
  const left = [...items]
  return Array.from({ length: Math.min(count, left.length) }, () =>
    present(left.splice(random(left.length), 1)[0]),
  )
}
