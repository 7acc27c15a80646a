import { decodePayload, encodePayload, type Header, type Payload } from '@quorate/engine-api'
import {
  accept,
  digestId,
  type Id,
  invalid,
  packList,
  unwrap,
  type Verdict,
} from '@quorate/engine-api/basics'
import { decodeVoteCertificate, encodeVoteCertificate, type VoteCertificate } from '../consensus/finality.js'
import type { Phase } from '../consensus/vote.js'
import type { Fault } from '../crypto/signatures.js'
import { certifiedParts, envelopes } from './certified.js'
import type { Change } from './change.js'
import { applyChanges, bySubject, encodeChanges } from './changes.js'
import { decodeTransition, type Transition } from './handoff.js'
import { encodeHeader } from './header.js'
import type { ChainState } from './membership.js'

const maxExecutionBytes = 65_536

/** A block's three parts, as they are encoded. */
export type Parts = Readonly<Record<'header' | 'changes' | 'payload', Uint8Array>>

/** What validators vote on. Its id is its header's. */
export interface Block extends Transition {
  readonly payload: Payload
  readonly parts: Parts
}

/** A block with a quorum's votes for it, which lie outside its id: precommits if final, prevotes if locked. */
export interface CertifiedBlock extends Block {
  readonly votes: VoteCertificate
}

export function decodeBlock(parts: Parts): Verdict<Block> {
  const transition = decodeTransition(parts)
  if (!transition.ok) return transition
  if (digestId(parts.payload) !== transition.value.header.payloadDigest) {
    return invalid('wrong-body', 'the payload is not the one that the header commits to')
  }
  const payload = decodePayload(parts.payload)
  return payload.ok ? accept({ ...transition.value, payload: payload.value, parts }) : payload
}

/** The next block after `state`, with changes that have no fault. */
export function draftBlock(
  state: ChainState,
  contents: {
    readonly timeMs: number
    readonly author: Id
    readonly changes: readonly Change[]
    readonly payload: Payload
  },
): Block {
  const { context, membership } = state
  const sorted = bySubject(contents.changes)
  const changes = encodeChanges(sorted)
  const payload = encodePayload(contents.payload)
  const header = encodeHeader({
    height: context.height,
    parent: context.parent,
    timeMs: contents.timeMs,
    author: contents.author,
    lastHandoff: membership.since,
    membership: membership.id,
    nextMembership: applyChanges(sorted, state).id,
    changesDigest: digestId(changes),
    payloadDigest: digestId(payload),
  })
  const parts = { header, changes, payload }
  return { ...unwrap(decodeTransition(parts)), payload: contents.payload, parts }
}

export function encodeCertifiedBlock({ parts, votes }: CertifiedBlock): Uint8Array {
  const list = packList([parts.header, parts.changes, encodeVoteCertificate(votes), parts.payload])
  return envelopes[votes.phase].write({}, list)
}

export function decodeCertifiedBlock(phase: Phase, bytes: Uint8Array): Verdict<CertifiedBlock> {
  const parts = envelopes[phase].split(bytes, certifiedParts)
  if (!parts.ok) return parts
  const votes = decodeVoteCertificate(phase, parts.value.votes)
  if (!votes.ok) return votes
  const block = decodeBlock(parts.value)
  return block.ok ? accept({ ...block.value, votes: votes.value }) : block
}

/** The rules that a light client cannot check, as it has neither the parent nor the payload. */
export function contentFault(
  { header, payload, parts }: Block,
  parent: Header,
  { genesis }: ChainState,
): Fault {
  if (header.timeMs < parent.timeMs + genesis.blockMs) {
    return invalid(
      'too-soon',
      `expected a time of at least ${parent.timeMs + genesis.blockMs}, got ${header.timeMs}`,
    )
  }
  const executionBytes = payload.execution?.length ?? 0
  if (executionBytes > maxExecutionBytes) {
    return invalid(
      'too-large',
      `expected at most ${maxExecutionBytes} bytes of execution data, got ${executionBytes}`,
    )
  }
  // Each part of a payload follows its length in four bytes. A transaction's counts; the execution data's does not.
  const size = parts.payload.length - 4 - executionBytes
  if (size <= genesis.maxPayloadBytes) return undefined
  return invalid(
    'too-large',
    `expected at most ${genesis.maxPayloadBytes} bytes of transactions, got ${size}`,
  )
}
