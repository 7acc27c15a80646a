import { type Crypto, QuorateError } from '@quorate/engine-api/basics'
import {
  maxNodes,
  parseDuration,
  type Scenario,
  type ScenarioStep,
  type SimulationOptions,
} from '@quorate/engine-api/simulator'
import { engineNames } from '../engines.js'
import { defaultNodes, type RunOptions } from './options.js'
import { drawStakes, mainnetShapedStakes } from './stake.js'

/** One simulation, as plain data that a worker thread can take. */
export interface Job {
  /** A name, or a module as seen from `directory`. */
  readonly engine: string
  readonly directory: string
  readonly application?: string
  readonly scenario: Scenario
  /** Its file, to name the line of a setting that the engine refuses. */
  readonly source?: string
  readonly options: Pick<SimulationOptions, 'nodes' | 'stakes' | 'network' | 'limits'> & {
    readonly seed: number
    readonly crypto?: Crypto
  }
}

type Network = Pick<Job, 'engine' | 'directory' | 'application'> &
  Pick<SimulationOptions, 'network' | 'limits'>

/** A stake file with at most this many pools is simulated whole, unless `--nodes` says otherwise. */
const wholeFilePools = 100

/** A longer run meets the same fault as the default one, so the two can be compared. */
const maxPartitionMs = 180_000

/** More load than a Praos block carries, and a split into halves that heals with most of the run still to go. */
function standardScenario(nodes: number, durationMs: number): Scenario {
  const half = (side: number): number[] =>
    Array.from({ length: nodes }, (_, node) => node).filter((node) => node % 2 === side)
  // The lifetime outlasts the longest wait of a default run, and bounds the queue of a longer one.
  const steps: ScenarioStep[] = [{ do: 'load', perSecond: 5, bytes: 2000, lifetime: '15m' }]
  const at = Math.floor(0.2 * durationMs)
  const length = Math.min(Math.floor(0.15 * durationMs), maxPartitionMs)
  if (nodes > 1 && length) steps.push({ do: 'partition', groups: [half(0), half(1)], at, for: length })
  return { name: 'One load, one partition', duration: durationMs, steps }
}

function readDuration(text: string): number {
  try {
    return parseDuration(text)
  } catch (error) {
    throw new QuorateError('bad-duration', `--duration: ${(error as Error).message}`)
  }
}

async function readNetwork(path: string, crypto: Crypto | undefined): Promise<Network> {
  if (crypto === 'modelled')
    throw new QuorateError('bad-options', "--crypto modelled cannot check a real network's keys")
  const { loadAllKeys, loadNetwork } = await import('../network/load.js')
  const loaded = await loadNetwork(path, { crypto })
  const { engine, application, settings, limits } = loaded.file
  const network = { config: settings, keys: await loadAllKeys(loaded) }
  return {
    engine,
    application,
    directory: loaded.directory,
    network,
    limits: limits?.rollbackBlocks ? { rollbackBlocks: limits.rollbackBlocks } : undefined,
  }
}

/** The stakes to draw from and how many to draw, or nothing where a scenario or network has its own. */
async function readPopulation(
  { stake, column, nodes, network }: RunOptions,
  scenario?: Scenario,
): Promise<{ stakes: bigint[]; count: number } | undefined> {
  if (stake === undefined && column !== undefined)
    throw new QuorateError('bad-options', '--column needs --stake')
  if (stake === undefined && (scenario || network)) return undefined
  const { pools } =
    stake === undefined ? {} : await (await import('../stake/read.js')).readStake({ stake, column })
  const stakes = pools?.map((pool) => pool.stake).filter(Boolean) ?? mainnetShapedStakes()
  const count = nodes ?? scenario?.nodes ?? (stakes.length <= wholeFilePools ? stakes.length : defaultNodes)
  if (count > stakes.length) {
    throw new QuorateError(
      'bad-options',
      `${count} nodes need as many pools with stake, and ${stake ?? 'the built-in distribution'} has ${stakes.length}`,
    )
  }
  return { stakes, count }
}

/** The simulations that a call asks for, by engine and then by seed. With no `engines`, the options name one. */
export async function planJobs(options: RunOptions, engines?: readonly string[]): Promise<Job[][]> {
  if ((options.nodes ?? 0) > maxNodes)
    throw new QuorateError('bad-options', `--nodes: expected at most ${maxNodes}, got ${options.nodes}`)
  const durationMs = options.duration === undefined ? undefined : readDuration(options.duration)
  const written =
    options.scenario === undefined
      ? undefined
      : (await import('../scenario/read.js')).openScenario(options.scenario).scenario
  const real = options.network === undefined ? undefined : await readNetwork(options.network, options.crypto)
  const population = await readPopulation(options, written)
  const nodes = population?.count ?? options.nodes ?? real?.network?.keys.length
  const scenario = written
    ? { ...written, duration: durationMs ?? written.duration }
    : standardScenario(nodes ?? defaultNodes, durationMs ?? parseDuration('20m'))
  // A scenario is data from anyone, so it may choose among our engines but never load a module.
  const named =
    options.engine ?? real?.engine ?? engineNames.find((name) => name === written?.engine?.toLowerCase())
  const names = engines ?? (named === undefined ? [] : [named])
  if (names.length === 0)
    throw new QuorateError('bad-options', 'name an engine with --engine, or a network file with --network')
  const first = options.seed ?? written?.seed ?? 1
  return names.map((engine) =>
    Array.from({ length: options.seeds }, (_, offset) => {
      const seed = first + offset
      const stakes = population && drawStakes(population.stakes, population.count, seed)
      const shape = {
        seed,
        nodes,
        stakes,
        crypto: options.crypto,
        network: real?.network,
        limits: real?.limits,
      }
      return {
        engine,
        directory: real?.directory ?? '.',
        application: real?.application,
        scenario,
        source: options.scenario,
        options: shape,
      }
    }),
  )
}
