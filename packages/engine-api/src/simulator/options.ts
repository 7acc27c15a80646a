import * as v from 'valibot'
import { type Crypto, deriveSeed, encodeUint64, QuorateError } from '../basics/index.js'
import type { Application } from '../chain/application.js'
import type { Types } from '../chain/model.js'
import type { Devnet, EngineFactory } from '../engine.js'
import { defaultLimits, type Limits } from '../node/limits.js'
import { amount, parseSettings, SettingsError, settingsObject, wholeNumber } from '../settings.js'
import { overlay } from './faults/weather.js'
import type { LoadBody } from './scenario/load.js'
import { type LinkOptions, linkSchema, maxNodes, type NodeName } from './scenario/steps.js'
import type { MemberEvent, Software } from './world/member.js'
import type { Link } from './world/network.js'
import { share } from './world/sharing.js'
import type { Archive } from './world/volume.js'
import type { Blueprint } from './world/world.js'

/** What a node did, and when. */
export interface Observation<T extends Types = Types> {
  /** Milliseconds since genesis. */
  readonly atMs: number
  readonly node: NodeName
  readonly event: MemberEvent<T>
}

/** The shape of a simulated network. Everything has a default. */
export interface SimulationOptions<T extends Types = Types> {
  /** By default as many as there are stakes or keys, or else 4. */
  readonly nodes?: number
  /** Decides the keys and every draw. By default 1. */
  readonly seed?: number
  /** One per node; equal by default. With zero a node has keys but no place in genesis. Further nodes only follow. */
  readonly stakes?: readonly (bigint | number | string)[]
  readonly crypto?: Crypto
  /** Passed to the engine's `devnet`, as are `committeeSize` and `settings`. */
  readonly blockMs?: number
  readonly committeeSize?: number
  readonly settings?: Readonly<Record<string, unknown>>
  /** An existing network, in place of a devnet. Its `stakes` then only tell the checkers who counts for how much. */
  readonly network?: Pick<Devnet<T>, 'config' | 'keys'>
  /** Every node's normal connection. Latency and jitter default to a fortieth of a block, from 1 to 50 ms. */
  readonly link?: LinkOptions
  /** Nodes that stay off until they `join`. */
  readonly late?: readonly number[]
  readonly application?: Application
  /** Makes the load's transactions, for an application that does not take any bytes. */
  readonly loadBody?: LoadBody
  readonly limits?: Partial<Limits>
  /** Takes the older records of the nodes' disks. Without one they stay in memory, which grows with the chain. */
  readonly archive?: Archive
  /** False gives each node an engine of its own. It changes nothing but the time taken. */
  readonly sharing?: boolean
  /** By node, other software to run there on the same settings. Such a node counts as Byzantine. */
  readonly rogues?: Readonly<Record<number, EngineFactory<T>>>
  /** The engine whose rules honest chains must pass, when the one under test has been modified. */
  readonly reference?: EngineFactory<T>
  /** Told of every event of every node. It must not call into the simulation. */
  readonly observe?: (observation: Observation<T>) => void
}

/** The options that a scenario can hold too. */
export const shapeEntries = {
  nodes: v.optional(wholeNumber(1, maxNodes)),
  seed: v.optional(wholeNumber(0)),
  stakes: v.optional(
    v.pipe(
      v.array(
        v.pipe(
          v.custom<bigint | number | string>(() => true),
          v.transform((stake) => (typeof stake === 'bigint' ? stake.toString() : stake)),
          amount,
        ),
      ),
      v.maxLength(maxNodes),
      v.check((stakes) => stakes.some((stake) => stake > 0n), 'expected at least one stake above zero'),
    ),
  ),
  crypto: v.optional(v.picklist(['fast', 'portable', 'modelled'])),
  committeeSize: v.optional(wholeNumber(1)),
  settings: v.optional(v.record(v.string(), v.unknown())),
  link: v.optional(linkSchema),
  limits: v.optional(
    settingsObject(
      Object.fromEntries(Object.keys(defaultLimits).map((key) => [key, v.exactOptional(wholeNumber(1))])),
    ),
  ),
  sharing: v.optional(v.boolean()),
}

const unchecked = v.optional(v.unknown())
const optionsSchema = settingsObject({
  ...shapeEntries,
  blockMs: v.optional(wholeNumber(1)),
  late: v.optional(v.array(wholeNumber(0))),
  network: unchecked,
  application: unchecked,
  loadBody: unchecked,
  archive: unchecked,
  rogues: unchecked,
  reference: unchecked,
  observe: unchecked,
})

export const defaultSeed = 1
/** The first of January 2030. */
const genesisMs = 1_893_456_000_000
const equalStake = 1_000_000n

/** How many nodes a network has. */
export function countNodes({
  nodes,
  stakes,
  network,
}: Pick<SimulationOptions, 'nodes' | 'stakes' | 'network'>): number {
  return nodes ?? stakes?.length ?? (network?.keys.length || 4)
}

function defaultLink(blockMs: number): Link {
  const latency = Math.min(50, Math.max(1, Math.floor(blockMs / 40)))
  return {
    latency,
    jitter: latency,
    loss: 0,
    duplicate: 0,
    reorder: 0,
    bytesPerSecond: Number.POSITIVE_INFINITY,
  }
}

/** Checks the options, makes the network's keys and settings, and loads every engine that it will need. */
export async function prepare<T extends Types>(
  factory: EngineFactory<T>,
  options: SimulationOptions<T>,
): Promise<Blueprint<T>> {
  const parsed = parseSettings(optionsSchema, options, 'bad-options')
  const {
    crypto,
    blockMs,
    committeeSize,
    settings,
    application,
    limits,
    network,
    rogues,
    reference = factory,
  } = options
  const count = countNodes(options)
  if (parsed.stakes && parsed.stakes.length > count) {
    throw new SettingsError(
      'bad-options',
      ['stakes'],
      `expected at most ${count}, one per node, got ${parsed.stakes.length}`,
    )
  }
  const stray = [...(options.late ?? []), ...Object.keys(rogues ?? {}).map(Number)].find(
    (index) => !(index < count),
  )
  if (stray !== undefined)
    throw new QuorateError('unknown-node', `there is no node ${stray}; nodes are 0 to ${count - 1}`)
  const seed = encodeUint64(parsed.seed ?? defaultSeed)
  const stakes = (parsed.stakes ?? Array.from({ length: count }, () => equalStake)).slice(
    0,
    factory.traits.maxValidators,
  )
  const wanted = { publicSeed: true, stakes, startMs: genesisMs, blockMs, committeeSize, settings, crypto }
  const devnet: Devnet<T> = network ?? (await factory.devnet({ ...wanted, seed: deriveSeed(seed, 'devnet') }))
  const load = async (source: EngineFactory<T>): Promise<Software<T>> => ({
    engine: await source.create(devnet.config, { crypto }),
  })
  const shared = share((await load(factory)).engine)
  const software = { engine: shared.engine, codec: shared.codec, application: shared.application }
  const nodes = []
  for (let index = 0; index < count; index++) {
    const rogue = rogues?.[index]
    const keys = devnet.keys[index]
    const own = rogue || options.sharing === false ? await load(rogue ?? factory) : software
    nodes.push({
      stake: keys === undefined ? 0n : (stakes[index] ?? 0n),
      keys,
      software: own,
      honest: !rogue,
    })
  }
  return {
    name: factory.name,
    traits: factory.traits,
    seed,
    config: devnet.config,
    remarks: devnet.remarks ?? [],
    software,
    reference: (await load(reference)).engine,
    nodes,
    link: overlay(defaultLink(shared.engine.blockMs), parsed.link ?? {}),
    application,
    limits,
    archive: options.archive,
    age: shared.age,
  }
}
