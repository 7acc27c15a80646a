import type { Entry } from '@quorate/engine-api'
import { accept, early, stale, type Verdict } from '@quorate/engine-api/basics'
import { judgeApproval } from '../authorization/approval.js'
import { requestFault } from '../authorization/request.js'
import { type Change, changeFault, isCertified } from '../chain/change.js'
import type { ChainState } from '../chain/membership.js'
import { judgeVoteCertificate } from '../consensus/finality.js'
import { judgeProposal } from '../consensus/proposal.js'
import { judgeVote } from '../consensus/vote.js'
import { type Fault, type Holds, verifyingLater } from '../crypto/signatures.js'
import type { AdmissionTypes, Note } from './types.js'

type Head = Entry<AdmissionTypes>

/** How far this node's clock may be behind before it mistakes a real round for an impossible one. */
const clockSlackMs = 60_000
/** What an honest sender's change can come to by the time that it arrives. */
const overtaken = new Set(['not-on-standby', 'readiness-expired', 'not-in-roster', 'evidence-expired'])

function heightFault(height: bigint, { context }: ChainState): Fault {
  if (height === context.height) return undefined
  if (height < context.height) return stale('height-passed', `height ${height} is already final`)
  return early('future-height', `height ${height} is beyond the next, ${context.height}`)
}

/**
 * Round r is left only after (r + 1) / 2 timeouts, so round R starts at least R^2 / 4 timeouts after the
 * parent. Without this bound one seat could make every node relay four billion rounds of votes.
 */
function roundFault(round: number, { header, state }: Head, nowMs: number): Fault {
  if (round * round * state.genesis.timeoutMs <= 4 * (nowMs - header.timeMs + clockSlackMs)) return undefined
  return stale('round-too-far', `too little time has passed for round ${round}`)
}

/** Accepts a note that has many valid forms, of which a node need pass on only a few. */
function about(topic: string, note: Note): Verdict<Note> {
  return { ...accept(note), topic }
}

function judgeChange(note: Note, change: Change, state: ChainState, holds: Holds): Verdict<Note> {
  const lasts = !isCertified(change) && change.height <= state.context.height
  const mistimed = lasts ? undefined : heightFault(change.height, state)
  const fault = mistimed ?? changeFault(change, state, holds)
  if (fault) return lasts && overtaken.has(fault.code) ? stale(fault.code, fault.detail) : fault
  const { kind, height, subject } = change
  if (kind === 'readiness') return accept(note, [], `readiness/${height}/${subject}`)
  return about(kind === 'double-vote' ? `${kind}/${subject}` : `${kind}/${height}/${subject}`, note)
}

function judgeNote(note: Note, head: Head, nowMs: number, holds: Holds): Verdict<Note> {
  const { state, header } = head
  switch (note.kind) {
    case 'vote': {
      const { vote, turn } = note
      const seat =
        heightFault(vote.height, state) ??
        roundFault(vote.round, head, nowMs) ??
        judgeVote(vote, state.context, holds)
      return seat.ok ? accept(note, [], turn) : seat
    }
    case 'proposal': {
      const { height, round, block } = note.proposal
      const { parent } = block.header
      if (height >= state.context.height && parent !== header.id) {
        return early('unknown-parent', `the proposal builds on ${parent}`, parent)
      }
      const seat =
        heightFault(height, state) ??
        roundFault(round, head, nowMs) ??
        judgeProposal(note.proposal, header, state, holds)
      return seat.ok ? accept(note, [], `proposal/${height}/${round}/${seat.value.id}`) : seat
    }
    case 'lock': {
      // Honest seats judged the block before they prevoted for it.
      const { votes, header: locked } = note.block
      const weight =
        heightFault(votes.height, state) ?? judgeVoteCertificate(votes, locked.id, state.context, holds)
      return weight.ok ? about(`lock/${votes.height}/${votes.round}`, note) : weight
    }
    case 'change':
      return judgeChange(note, note.change, state, holds)
    case 'request': {
      const { intent, subject } = note.request
      const fault = heightFault(intent.height, state) ?? requestFault(note.request, state.context, holds)
      return fault ?? about(`request/${intent.height}/${subject}`, note)
    }
    case 'approval': {
      const { approval, request } = note
      const seat =
        heightFault(request.intent.height, state) ?? judgeApproval(approval, request, state.context, holds)
      return seat.ok
        ? about(`approval/${request.intent.height}/${request.subject}/${approval.voter}`, note)
        : seat
    }
  }
}

/** Every block is final, so every note is judged by the head. */
export function screenNote(note: Note, head: Head, nowMs: number): Verdict<Note> {
  return verifyingLater((holds) => judgeNote(note, head, nowMs, holds))
}
