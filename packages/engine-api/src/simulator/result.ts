import { type Crypto, digestId, type Id } from '../basics/index.js'
import type { Types } from '../chain/model.js'
import type { Violation } from './checkers/findings.js'
import type { FaultWindow } from './faults/log.js'
import type { BlockRecord, Blocks } from './records/blocks.js'
import type { Election, Notices } from './records/notices.js'
import { settlementTimes } from './records/settlement.js'
import type { Transactions } from './records/transactions.js'
import type { Traffic } from './world/wiretap.js'
import type { World } from './world/world.js'

/** A block that some node took as valid, on whatever fork. */
export interface BlockSummary {
  readonly id: Id
  /** Absent for genesis. */
  readonly parent?: Id
  readonly height: number
  /** The time in its header. */
  readonly timeMs: number
  /** When the first node took it. */
  readonly seenMs: number
  /** The node that signed it. */
  readonly author?: number
  readonly weight: bigint
  readonly boost: bigint
  readonly bytes: number
  /** Zero if no honest node ever applied it. */
  readonly transactions: number
  /** Whether it is on the chain that most honest nodes end on. */
  readonly canonical: boolean
  readonly settledMs?: number
}

/** How a simulation went. Every time is in milliseconds since genesis. */
export interface RunResult {
  readonly engine: string
  readonly crypto: Crypto
  /** Whether "settled" means final, or else buried under `settlementWeight`. */
  readonly finality: boolean
  readonly settlementWeight: bigint
  readonly nodes: number
  /** Nodes with keys and stake at genesis. */
  readonly validators: number
  readonly durationMs: number
  /** Of the highest block that every honest node that is up agrees on. */
  readonly height: number
  /** On the chain up to that block. */
  readonly transactions: number
  /** Transactions that a node took, and that it refused. */
  readonly submitted: number
  readonly refused: number
  readonly violations: readonly Violation[]
  /** What went wrong under faults that the engine does not claim to tolerate. Each has an `excuse`. */
  readonly outsideAssumptions: readonly Violation[]
  /** Depends on every block, head and message count, and not on the back end or on sharing. */
  readonly digest: Id
  /** For each transaction of the agreed chain, how long it took to enter its block. */
  readonly inclusionMs: readonly number[]
  /** For each of those that is settled, how long that took from its submission. */
  readonly settlementMs: readonly number[]
  readonly deepestReorg: number
  /** By the engine's kinds of message, then `transactions`, `sync` and `malformed`. */
  readonly traffic: Readonly<Record<string, Readonly<Traffic>>>
  readonly elections: readonly Election[]
  /** How often honest nodes reported each code. */
  readonly reports: Readonly<Record<string, number>>
  readonly blocks: readonly BlockSummary[]
  readonly faults: readonly FaultWindow[]
  /** The devnet's remarks on its choices, then any commands that were refused. */
  readonly remarks: readonly string[]
}

/** What a simulation has recorded. */
export interface Records<T extends Types> {
  readonly world: World<T>
  readonly blocks: Blocks<T>
  readonly transactions: Transactions<T>
  readonly notices: Notices<T>
}

/** A fingerprint of everything that has happened. */
export function digestOf<T extends Types>({ world, blocks }: Records<T>): Id {
  const history = [
    blocks.all().map(({ id, seenMs }) => [id, seenMs]),
    world.members.map((member) => blocks.headOf(member).id),
    [...world.wiretap.traffic],
  ]
  return digestId(new TextEncoder().encode(JSON.stringify(history)))
}

function summarizeBlocks<T extends Types>(
  { world, blocks }: Records<T>,
  canonical: readonly BlockRecord[],
  settled: readonly number[],
): BlockSummary[] {
  const { nodes, software } = world.blueprint
  const authors = new Map(nodes.map(({ keys }, index) => [keys && software.engine.identify(keys), index]))
  return blocks.all().map((block) => {
    const { id, parent, height, timeMs, seenMs, author, weight, boosts, bytes, transactions } = block
    const index = height - blocks.genesis.height
    const isCanonical = canonical[index] === block
    return {
      id,
      parent: parent?.id,
      height,
      timeMs,
      seenMs,
      author: parent && authors.get(author),
      weight,
      boost: boosts.reduce((total, boost) => total + boost.weight, 0n),
      bytes,
      transactions,
      canonical: isCanonical,
      settledMs: isCanonical ? settled[index] : undefined,
    }
  })
}

/** Sums up a simulation so far. */
export function summarize<T extends Types>(
  records: Records<T>,
  findings: readonly Violation[],
  faults: readonly FaultWindow[],
  refusals: readonly string[],
): RunResult {
  const { world, blocks, transactions, notices } = records
  const { name, traits, nodes, remarks, software } = world.blueprint
  const { crypto, settlementWeight } = software.engine
  const { height } = blocks.agreed()
  const canonical = blocks.canonical()
  const agreed = canonical.filter((block) => block.height <= height)
  const settled = settlementTimes(canonical, traits.finality, settlementWeight)
  const waits = (block: BlockRecord, untilMs: number | undefined): number[] =>
    untilMs === undefined ? [] : (transactions.submittedMsByBlock.get(block) ?? []).map((ms) => untilMs - ms)
  return {
    engine: name,
    crypto,
    finality: traits.finality,
    settlementWeight,
    nodes: nodes.length,
    validators: nodes.filter(({ stake }) => stake > 0n).length,
    durationMs: world.timeline.nowMs,
    height,
    transactions: agreed.reduce((total, block) => total + block.transactions, 0),
    submitted: transactions.accepted,
    refused: transactions.refused,
    violations: findings.filter(({ excuse }) => !excuse),
    outsideAssumptions: findings.filter(({ excuse }) => excuse),
    digest: digestOf(records),
    inclusionMs: agreed.flatMap((block) => waits(block, block.adoptedMs)),
    settlementMs: agreed.flatMap((block, index) => waits(block, settled[index])),
    deepestReorg: blocks.deepestReorg,
    traffic: Object.fromEntries([...world.wiretap.traffic].map(([kind, traffic]) => [kind, { ...traffic }])),
    elections: [...notices.elections.values()],
    reports: Object.fromEntries(notices.counts),
    blocks: summarizeBlocks(records, canonical, settled),
    faults: [...faults],
    remarks: [...remarks, ...refusals],
  }
}
