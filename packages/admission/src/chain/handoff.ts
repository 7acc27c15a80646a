import { accept, digestId, invalid, packList, type Verdict } from '@quorate/engine-api/basics'
import { terminalHeight } from '../authorization/intent.js'
import { placeFault } from '../committee.js'
import { decodeFinality, judgeVoteCertificate, type VoteCertificate } from '../consensus/finality.js'
import type { CryptoOptions } from '../crypto/ed25519.js'
import { type Holds, verifyingNow } from '../crypto/signatures.js'
import { Envelope } from '../layout.js'
import { astroluneFault } from './astrolune.js'
import { type Change, changeFault } from './change.js'
import { applyChanges, decodeChanges, roomFault } from './changes.js'
import { type BlockHeader, decodeHeader } from './header.js'
import { type ChainState, type Membership, stateAt } from './membership.js'

/** A header with the changes of membership that it commits to. */
export interface Transition {
  readonly header: BlockHeader
  readonly changes: readonly Change[]
}

/** A final block without its payload: the evidence of who governs the next height. */
export interface Handoff extends Transition {
  readonly finality: VoteCertificate
}

// Departure: not AstroLune's handoff, which needs its VRF draws and state proofs.
const envelope = new Envelope('a handoff', 'QAHAND01', {})

export function decodeTransition(parts: Record<'header' | 'changes', Uint8Array>): Verdict<Transition> {
  const header = decodeHeader(parts.header)
  if (!header.ok) return header
  if (digestId(parts.changes) !== header.value.changesDigest) {
    return invalid('wrong-body', 'the changes are not those that the header commits to')
  }
  const changes = decodeChanges(parts.changes)
  return changes.ok ? accept({ header: header.value, changes: changes.value }) : changes
}

export function encodeHandoff({
  header,
  changes,
  votes,
}: Record<'header' | 'changes' | 'votes', Uint8Array>): Uint8Array {
  return envelope.write({}, packList([header, changes, votes]))
}

/** Reads a handoff. This authenticates nothing: see `followHandoff`. */
export function decodeHandoff(bytes: Uint8Array): Verdict<Handoff> {
  const parts = astroluneFault('handoff', bytes) ?? envelope.split(bytes, ['header', 'changes', 'votes'])
  if (!parts.ok) return parts
  const transition = decodeTransition(parts.value)
  if (!transition.ok) return transition
  const finality = decodeFinality(parts.value.votes)
  return finality.ok ? accept({ ...transition.value, finality: finality.value }) : finality
}

/** The membership after a transition at the state's own height. One bad change voids them all. */
export function judgeTransition(
  { header, changes }: Transition,
  state: ChainState,
  holds: Holds,
): Verdict<Membership> {
  const { membership, context } = state
  const misplaced = placeFault({ height: header.height, parent: header.parent }, context)
  if (misplaced) return misplaced
  if (header.membership !== membership.id || header.lastHandoff !== membership.since) {
    return invalid(
      'wrong-membership',
      `block ${header.height} does not follow the membership of ${membership.since}`,
    )
  }
  if (!context.committee.seatOf.has(header.author))
    return invalid('unknown-author', `${header.author} holds no seat`)
  for (const change of changes) {
    const fault = changeFault(change, state, holds)
    if (fault) return fault
  }
  const crowded = changes.length > 0 && roomFault(changes, state)
  if (crowded) return crowded
  const next = applyChanges(changes, state)
  if (next.id === header.nextMembership) return accept(next)
  return invalid('wrong-next-membership', 'the changes do not give the membership that the header commits to')
}

/** The state after a final block of the state's own height. */
export function judgeHandoff(handoff: Handoff, state: ChainState, holds: Holds): Verdict<ChainState> {
  const { header, finality } = handoff
  const next = judgeTransition(handoff, state, holds)
  if (!next.ok) return next
  const final = judgeVoteCertificate(finality, header.id, state.context, holds)
  return final.ok ? accept(stateAt(state.genesis, next.value, header.height + 1n, header.id)) : final
}

/**
 * One step of a light client: the state after any later final block. Blocks that change no membership may be
 * skipped. One that does cannot be, because every later header commits to its result.
 */
export function followHandoff(
  state: ChainState,
  handoff: Handoff,
  options?: CryptoOptions,
): Verdict<ChainState> {
  const { genesis, membership, context } = state
  const { height, parent, lastHandoff } = handoff.header
  if (lastHandoff > membership.since) {
    return invalid('missing-handoff', `the handoff at height ${lastHandoff} must come before block ${height}`)
  }
  if (height === terminalHeight) return invalid('terminal-height', 'no block follows that height')
  const before = height > context.height ? stateAt(genesis, membership, height, parent) : state
  return judgeHandoff(handoff, before, verifyingNow(options))
}
