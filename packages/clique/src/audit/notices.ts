// What an operator should know of a chain although it breaks no rule.
import type { Id } from '@quorate/engine-api/basics'
import { zeroAddress } from '../header/header.js'
import { type CliqueConfig, periodAt } from '../rules/config.js'
import { isSigner, type Snapshot, signerLimit } from '../rules/snapshot.js'
import { hasMerged } from '../rules/verify.js'
import { countVotes } from '../rules/votes.js'
import type { Activity, Oddity } from './activity.js'
import { noSignersLeft } from './causes.js'

/** A remark with a stable code. */
export interface Notice {
  readonly code: string
  readonly message: string
}

/** geth's `wiggleTime`. */
const delayPerSignerMs = 500

function describeOddity(oddity: Oddity, sealer: Id | undefined, head: Snapshot): string {
  switch (oddity) {
    case 'void-vote':
      return `${sealer} cast a vote that changes nothing. geth discards it; Besu keeps such votes and can count them later.`
    case 'equal-timestamps':
      return 'A block has the timestamp of its parent. With period 0 that is valid for geth; ethereumjs rejects it, and Besu cannot be set to period 0.'
    case 'zero-address-vote': {
      const state = isSigner(head, zeroAddress)
        ? 'it is now a signer that can never seal'
        : `${countVotes(head.votes, zeroAddress)} of ${signerLimit(head.signers)} so far`
      return `Signer ${sealer} is voting to add the zero address. geth counts this (${state}); Besu reads it as no vote.`
    }
  }
}

/** The present signers that sealed within the last two rounds of turns. */
export function activeSigners(head: Snapshot, lastBlocks: ReadonlyMap<Id, number | null>): Id[] {
  const since = head.header.fields.number - 2 * head.signers.length
  return head.signers.filter((signer) => (lastBlocks.get(signer) ?? since) > since)
}

/** Warns if the active signers could split into two sides that both lack a majority. */
export function marginNotice(signers: readonly Id[], active: number): Notice[] {
  const needed = signerLimit(signers)
  const larger = Math.ceil(active / 2)
  if (larger >= needed || active === 0) return []
  const effect =
    active < needed
      ? 'the chain stops until more return'
      : `a ${larger}-${active - larger} split stops the chain`
  return [
    {
      code: 'thin-margin',
      message: `${active} of ${signers.length} signers are active and ${needed} are needed; ${effect}.`,
    },
  ]
}

/** Warns if out-of-turn blocks are still appearing when the next block is almost due. */
export function delayNotice(period: number, signers: readonly Id[]): Notice[] {
  const delayMs = signerLimit(signers) * delayPerSignerMs
  if (period === 0 || signers.length < 3 || 2 * delayMs < period * 1000) return []
  const message = `geth's out-of-turn delay is up to ${delayMs / 1000} s here, near or above the period of ${period} s, so forks are frequent and can last. Use a longer period.`
  return [{ code: 'short-period', message }]
}

export function noticesOf(
  config: CliqueConfig,
  start: Snapshot,
  head: Snapshot,
  activity: Activity,
): Notice[] {
  const [first, last] = [start.header.fields.number, head.header.fields.number]
  const notices: Notice[] = []
  if (first > 0) {
    const blind = signerLimit(start.signers) - 1
    const risk = ` It does not say who sealed recently, so a repeat sealer could pass unnoticed in the next ${blind} blocks.`
    const message = `Checkpoint ${first} is taken on trust, and total difficulty counts from it.${blind > 0 ? risk : ''}`
    notices.push({ code: 'trusted-start', message })
  }
  if (head.signers.length === 0) notices.push({ code: 'no-signers', message: noSignersLeft(last) })
  if (hasMerged(config, head)) {
    notices.push({
      code: 'merged',
      message: `Block ${last} reached the terminal total difficulty. Later blocks are not Clique's and were not checked.`,
    })
  }
  for (const [code, { first: record, count }] of activity.oddities) {
    const where = count > 1 ? `Block ${record.number} and ${count - 1} more` : `Block ${record.number}`
    notices.push({ code, message: `${where}: ${describeOddity(code, record.sealer, head)}` })
  }
  if (last - first >= 2 * head.signers.length) {
    const lastBlocks = new Map(activity.signers.map(({ address, lastBlock }) => [address, lastBlock]))
    notices.push(...marginNotice(head.signers, activeSigners(head, lastBlocks).length))
  }
  return [...notices, ...delayNotice(periodAt(config, last + 1), head.signers)]
}
