import type { Id } from '@quorate/engine-api/basics'
import { type CliqueConfig, checkpointBefore } from '../rules/config.js'
import { isSigner, type Snapshot, signerLimit } from '../rules/snapshot.js'
import { type CastVote, targetsOf, votesOn } from '../rules/votes.js'
import type { BlockRecord, SignerActivity, SignerChange } from './activity.js'
import type { Notice } from './notices.js'

/** The first header that broke a rule. */
export interface BadHeader {
  readonly number: number
  readonly hash: Id
  readonly code: string
  readonly detail: string
  readonly expected?: string
  readonly actual?: string
  /** The likely cause, in sentences. */
  readonly explanation: readonly string[]
  /** Where the caller said that it came from. */
  readonly origin?: string
}

/** A proposal that has not passed. */
export interface OpenVote {
  readonly address: Id
  readonly authorize: boolean
  readonly votes: readonly CastVote[]
  /** How many more signers must vote. At 0 it passes with the next block that names the address. */
  readonly needed: number
  /** The checkpoint that discards it. */
  readonly lapsesAt: number
}

/** What an audit found. Every figure is of the heaviest valid chain, and leaves its first block out of counts. */
export interface AuditReport {
  readonly valid: boolean
  readonly startNumber: number
  readonly startHash: Id
  readonly headNumber: number
  readonly headHash: Id
  /** With the first block's. */
  readonly totalDifficulty: bigint
  readonly signers: readonly Id[]
  readonly outOfTurn: number
  readonly sideBlocks: number
  readonly repeatedBlocks: number
  readonly startSigners: readonly Id[]
  readonly signerHistory: readonly SignerChange[]
  readonly openVotes: readonly OpenVote[]
  readonly activity: readonly SignerActivity[]
  readonly notices: readonly Notice[]
  readonly error?: BadHeader
}

/** A finished audit. */
export interface AuditedChain {
  readonly config: CliqueConfig
  readonly report: AuditReport
  readonly head: Snapshot
  /** The last blocks of the heaviest chain, oldest first: as many as `forkDepth`. */
  readonly trail: readonly BlockRecord[]
}

export function openVotesOf(config: CliqueConfig, snapshot: Snapshot): OpenVote[] {
  const lapsesAt = checkpointBefore(config, snapshot.header.fields.number) + config.epoch
  return targetsOf(snapshot.votes).map((address) => {
    const votes = votesOn(snapshot.votes, address)
    const needed = Math.max(0, signerLimit(snapshot.signers) - votes.length)
    return { address, authorize: !isSigner(snapshot, address), votes, needed, lapsesAt }
  })
}
