import { type Id, present, QuorateError } from '@quorate/engine-api/basics'
import { periodAt } from '../rules/config.js'
import { chooseHead, type ForkRule } from '../rules/fork-choice.js'
import { barringBlock, maySeal, nextInTurn, signerLimit } from '../rules/snapshot.js'
import type { BlockRecord } from './activity.js'
import { activeSigners, delayNotice, marginNotice, type Notice } from './notices.js'
import type { AuditedChain, BadHeader } from './report.js'
import { summarize } from './summary.js'

/** One node's chain, under the name to report it by. */
export interface NodeChain extends AuditedChain {
  readonly name: string
}

/** Where one node stands. */
export interface HeadDiagnosis {
  readonly name: string
  readonly number: number
  readonly hash: Id
  readonly totalDifficulty: bigint
  /** The first block after the fork point, if the node has one. */
  readonly firstBlock?: { readonly number: number; readonly hash: Id; readonly sealer?: Id }
  readonly blocksSinceFork: number
  readonly outOfTurnSinceFork: number
  /** The signers that seem to be on this branch, judging by what they sealed since the fork point. */
  readonly sealers: readonly Id[]
  /** How many signers keep a branch going. */
  readonly sealersNeeded: number
  readonly inTurn: Id | null
  readonly maySeal: readonly Id[]
  readonly mustWait: readonly { readonly address: Id; readonly until: number }[]
  /** The last block that it shares with the head to keep, if it has to go back there. */
  readonly rewindTo?: number
  readonly error?: BadHeader
}

/** Why a network has stalled, and what to do. */
export interface Diagnosis {
  /** Whether more than one branch is held. A node that is only behind is no fork. */
  readonly forked: boolean
  /** Whether the nodes stay stalled even when connected, if each keeps its own head on a tie. */
  readonly deadlock: boolean
  /** The last block that every branch has or, with no fork, that every node has. */
  readonly forkPoint: { readonly number: number; readonly hash: Id }
  readonly heads: readonly HeadDiagnosis[]
  /** The head that EIP-3436 chooses, and the step that decided against the next best branch. */
  readonly keep: {
    readonly name: string
    readonly number: number
    readonly hash: Id
    readonly rule?: ForkRule
  }
  /** Each signer's last block on any branch. */
  readonly lastBlocks: Readonly<Record<Id, number | null>>
  readonly summary: readonly string[]
  readonly notices: readonly Notice[]
}

function recordAt({ trail }: NodeChain, number: number): BlockRecord | undefined {
  return trail[number - present(trail[0]).number]
}

function lastShared(chains: readonly NodeChain[]): BlockRecord {
  const first = present(chains[0])
  for (let number = Math.min(...chains.map(({ report }) => report.headNumber)); ; number--) {
    const record = recordAt(first, number)
    if (!record)
      throw new QuorateError(
        'fork-too-deep',
        'the chains share none of the blocks that their audits still hold',
      )
    if (chains.every((chain) => recordAt(chain, number)?.hash === record.hash)) return record
  }
}

function blocksAfter({ trail }: NodeChain, number: number): readonly BlockRecord[] {
  return trail.slice(number + 1 - present(trail[0]).number)
}

/** One chain for each branch, best first, without those that another one extends. */
function rankTips(chains: readonly NodeChain[]): NodeChain[] {
  const ranked = chains.toSorted((left, right) =>
    chooseHead(right.head, left.head).head === right.head ? 1 : -1,
  )
  return ranked.filter(({ report }, index) =>
    ranked.slice(0, index).every((better) => recordAt(better, report.headNumber)?.hash !== report.headHash),
  )
}

/**
 * A signer is taken to be on a branch that it sealed on. One that sealed on several is put where it has to
 * wait, since it would have sealed anywhere else, and then where it sealed last.
 */
function placeSealers(tips: readonly NodeChain[]): Map<Id, NodeChain> {
  const places = new Map<Id, { tip: NodeChain; waits: boolean; number: number }>()
  const fork = lastShared(tips)
  for (const tip of tips) {
    for (const { sealer, number } of blocksAfter(tip, fork.number)) {
      const signer = present(sealer)
      const waits = !maySeal(tip.head, signer)
      const known = places.get(signer)
      if (!known || (waits === known.waits ? number > known.number : waits))
        places.set(signer, { tip, waits, number })
    }
  }
  return new Map([...places].map(([signer, { tip }]) => [signer, tip]))
}

function describeHead(
  chain: NodeChain,
  kept: NodeChain,
  forkNumber: number,
  places: ReadonlyMap<Id, NodeChain>,
): HeadDiagnosis {
  const { name, head, report } = chain
  const blocks = blocksAfter(chain, forkNumber)
  const [first] = blocks
  const limit = signerLimit(head.signers)
  const shared = lastShared([chain, kept]).number
  return {
    name,
    number: report.headNumber,
    hash: report.headHash,
    totalDifficulty: report.totalDifficulty,
    firstBlock: first && { number: first.number, hash: first.hash, sealer: first.sealer },
    blocksSinceFork: blocks.length,
    outOfTurnSinceFork: blocks.filter(({ missedBy }) => missedBy !== undefined).length,
    sealers: head.signers.filter((signer) => places.get(signer)?.report.headHash === report.headHash),
    sealersNeeded: limit,
    inTurn: nextInTurn(head) ?? null,
    maySeal: head.signers.filter((signer) => maySeal(head, signer)),
    mustWait: head.signers.flatMap((address) => {
      const sealed = barringBlock(head, address)
      return sealed === undefined ? [] : [{ address, until: sealed + limit }]
    }),
    rewindTo: shared < report.headNumber ? shared : undefined,
    error: report.error,
  }
}

function lastBlocksOf(chains: readonly NodeChain[]): Map<Id, number | null> {
  const lastBlocks = new Map<Id, number | null>()
  for (const { address, lastBlock } of chains.flatMap(({ report }) => report.activity)) {
    if ((lastBlock ?? -1) >= (lastBlocks.get(address) ?? -1)) lastBlocks.set(address, lastBlock)
  }
  return lastBlocks
}

/** Compares the audited chains of several nodes, which must start from the same block. */
export function diagnose(chains: readonly NodeChain[]): Diagnosis {
  const [first] = chains
  if (!first) throw new QuorateError('no-chains', 'expected the chain of at least one node')
  const stranger = chains.find(({ report }) => report.startHash !== first.report.startHash)
  if (stranger) {
    const [left, right] = [first, stranger].map(
      ({ name, report }) => `${name} starts at block ${report.startNumber} (${report.startHash})`,
    )
    throw new QuorateError(
      'different-starts',
      `${left}, but ${right}; give every chain from the same genesis or checkpoint`,
    )
  }
  const tips = rankTips(chains)
  const [kept, rival] = [present(tips[0]), tips[1]]
  const places = placeSealers(tips)
  const tied = tips.filter(({ head }) => head.totalDifficulty === kept.head.totalDifficulty)
  const stuck = [...places].every(([signer, tip]) => !tied.includes(tip) || !maySeal(tip.head, signer))
  const fork = lastShared(rival ? tips : chains)
  const lastBlocks = lastBlocksOf(chains)
  const { signers } = kept.head
  const findings = {
    forked: rival !== undefined,
    deadlock: signers.length === 0 || (tied.length > 1 && stuck),
    forkPoint: { number: fork.number, hash: fork.hash },
    heads: chains.map((chain) => describeHead(chain, kept, fork.number, places)),
    keep: {
      name: kept.name,
      number: kept.report.headNumber,
      hash: kept.report.headHash,
      rule: rival && chooseHead(kept.head, rival.head).rule,
    },
    lastBlocks: Object.fromEntries(signers.map((signer) => [signer, lastBlocks.get(signer) ?? null])),
  }
  const notices = [
    ...marginNotice(signers, activeSigners(kept.head, lastBlocks).length),
    ...delayNotice(periodAt(kept.config, kept.report.headNumber + 1), signers),
  ]
  return { ...findings, summary: summarize(findings), notices }
}
