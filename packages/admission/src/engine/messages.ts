import type { Wire } from '@quorate/engine-api'
import { accept, invalid, type Verdict } from '@quorate/engine-api/basics'
import { decodeEndorsement, isEndorsement } from '../authorization/endorsement.js'
import { decodeRequest, isAdmissionRequest } from '../authorization/request.js'
import { decodeCertifiedBlock } from '../chain/block.js'
import { envelopes } from '../chain/certified.js'
import { decodeChange, isCertified, isChange } from '../chain/change.js'
import { decodeProposal, isProposal } from '../consensus/proposal.js'
import { decodeVote, isVote } from '../consensus/vote.js'
import type { AdmissionTypes, Note } from './types.js'

type Message = Wire<AdmissionTypes>

function asNote<V>(verdict: Verdict<V>, wrap: (value: V) => Note): Verdict<Message> {
  return verdict.ok ? accept({ kind: 'note', note: wrap(verdict.value) }) : verdict
}

/** Every message is one of the package's formats as it stands, told apart by its magic. */
export function decodeMessage(bytes: Uint8Array): Verdict<Message> {
  if (isVote(bytes)) {
    return asNote(decodeVote(bytes), (vote) => {
      return { kind: 'vote', vote, turn: `${vote.phase}/${vote.height}/${vote.round}/${vote.voter}` }
    })
  }
  if (isProposal(bytes)) return asNote(decodeProposal(bytes), (proposal) => ({ kind: 'proposal', proposal }))
  if (envelopes.precommit.matches(bytes)) {
    const block = decodeCertifiedBlock('precommit', bytes)
    return block.ok ? accept({ kind: 'block', header: block.value.header, block: block.value }) : block
  }
  if (envelopes.prevote.matches(bytes))
    return asNote(decodeCertifiedBlock('prevote', bytes), (block) => ({ kind: 'lock', block }))
  if (isChange(bytes)) return asNote(decodeChange(bytes), (change) => ({ kind: 'change', change }))
  if (isEndorsement(bytes))
    return asNote(decodeEndorsement(bytes), (value) => ({ kind: 'approval', ...value }))
  if (isAdmissionRequest(bytes))
    return asNote(decodeRequest(bytes), (request) => ({ kind: 'request', request }))
  return invalid('unsupported-format', 'the first bytes are not the magic of any admission message')
}

function describeNote(note: Note): { kind: string; fields: unknown } {
  switch (note.kind) {
    case 'vote': {
      const { phase, height, round, block = null, voter } = note.vote
      return { kind: 'vote', fields: { phase, height: Number(height), round, block, voter } }
    }
    case 'proposal': {
      const { height, round, block, proof } = note.proposal
      const fields = {
        height: Number(height),
        round,
        block: block.header.id,
        validRound: proof?.round ?? null,
      }
      return { kind: 'proposal', fields }
    }
    case 'lock': {
      const { height, round, block } = note.block.votes
      return { kind: 'lock', fields: { height: Number(height), round, block } }
    }
    case 'change': {
      const { kind, subject, height } = note.change
      const noun = isCertified(note.change) ? 'certificate' : kind
      return { kind: noun, fields: { change: kind, subject, height: Number(height) } }
    }
    default: {
      const { kind, subject, intent } = note.request
      const voter = note.kind === 'approval' && { voter: note.approval.voter }
      return { kind: note.kind, fields: { change: kind, subject, height: Number(intent.height), ...voter } }
    }
  }
}

export function describeMessage(message: Message): { kind: string; fields: unknown } {
  if (message.kind === 'note') return describeNote(message.note)
  if (message.kind === 'blob') return { kind: 'blob', fields: { id: message.id } }
  const { header, votes, changes, payload } = message.block
  const fields = {
    height: Number(header.height),
    author: header.author,
    round: votes.round,
    voters: votes.signatures.map(({ voter }) => voter),
    changes: changes.map(({ kind, subject }) => ({ change: kind, subject })),
    transactions: payload.transactions.length,
  }
  return { kind: 'block', fields }
}
