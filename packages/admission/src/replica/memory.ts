import type { Effect } from '@quorate/engine-api'
import { QuorateError, type Verdict } from '@quorate/engine-api/basics'
import { type CertifiedBlock, decodeCertifiedBlock, encodeCertifiedBlock } from '../chain/block.js'
import { decodeProposal, isProposal } from '../consensus/proposal.js'
import { decodeVote } from '../consensus/vote.js'
import type { RoundMessage } from './position.js'

/** What the signing journal says of the last height at which its key acted. */
export interface Memory {
  /** The watermark: nothing may be signed below it. Zero for a key that never signed. */
  readonly height: bigint
  readonly sent: readonly RoundMessage[]
  readonly lock: CertifiedBlock | undefined
}

export const blankMemory: Memory = { height: 0n, sent: [], lock: undefined }

/** A record that cannot be read stops the node: to carry on without it could mean signing twice. */
export function readRecord<V>(verdict: Verdict<V>): V {
  if (verdict.ok) return verdict.value
  throw new QuorateError('journal-corrupt', `the signing journal has an unreadable record: ${verdict.detail}`)
}

/** The lock goes to disk with its block, which every other node may have lost in the same crash. */
export function saveLock(lock: CertifiedBlock): Effect {
  return { kind: 'save', key: 'lock', value: encodeCertifiedBlock(lock) }
}

export function recall(saved: ReadonlyMap<string, Uint8Array>, sentBytes: readonly Uint8Array[]): Memory {
  const sent = sentBytes.map((bytes) =>
    readRecord<RoundMessage>(isProposal(bytes) ? decodeProposal(bytes) : decodeVote(bytes)),
  )
  const record = saved.get('lock')
  const lock = record && readRecord(decodeCertifiedBlock('prevote', record))
  let height = lock?.header.height ?? 0n
  for (const message of sent) if (message.height > height) height = message.height
  return {
    height,
    sent: sent.filter((message) => message.height === height),
    lock: lock?.header.height === height ? lock : undefined,
  }
}
