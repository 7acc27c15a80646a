import {
  accept,
  early,
  fromId,
  type Id,
  invalid,
  present,
  stale,
  type Verdict,
} from '@quorate/engine-api/basics'
import { type Block, blobId, type Epoch } from '@quorate/praos'
import { screenCertificate } from '../certificate.js'
import { screenVote } from '../vote.js'
import type { Extension, LeiosChain, LeiosEntry, VoteNote } from './messages.js'
import type { Terms } from './terms.js'

/** What Leios asks of a ranking block. One with a certificate takes the endorser block as its payload. */
export function applyExtension(
  terms: Terms,
  parent: LeiosEntry,
  { extension, payload, slot }: Block<Extension>,
  epoch: Epoch,
): Verdict<{ state: null; blob?: Id }> {
  const { certificate, announcement } = extension
  const limit = terms.parameters(epoch).maxEndorserBlockBytes
  if (announcement && (announcement.size === 0 || announcement.size > limit)) {
    return invalid('announcement-size', `expected 1 to ${limit} bytes, got ${announcement.size}`)
  }
  if (!certificate) return accept({ state: null })

  if (payload.transactions.length > 0 || payload.execution) {
    return invalid('certificate-with-transactions', 'a block has a certificate or transactions, never both')
  }
  const announced = parent.block.extension.announcement
  if (!announced) return invalid('nothing-announced', 'the parent announced no endorser block')
  const { certifySlot } = terms.timetable(parent)
  if (slot < certifySlot) {
    return invalid('certificate-too-early', `the block is in slot ${slot}, before slot ${certifySlot}`)
  }
  // Departure from late ledger revisions, which want both blocks in one epoch. This is the Blueprint's rule.
  const support = screenCertificate(
    terms.committee(parent.state.epoch),
    fromId(parent.header.id),
    certificate,
  )
  return support.ok ? accept({ state: null, blob: blobId(announced) }, support.unverified) : support
}

function weigh(terms: Terms, announcing: LeiosEntry, note: VoteNote): Verdict<VoteNote> {
  if (!announcing.block.extension.announcement) {
    return invalid('nothing-announced', `block ${note.block} announced no endorser block`)
  }
  const committee = terms.committee(announcing.state.epoch)
  const vote = screenVote(committee, note)
  if (!vote.ok) return vote
  const turn = `vote/${announcing.state.slot}/${present(committee.seats[note.seat]).poolId}`
  return accept({ ...note, block: announcing.header.id, weight: vote.value.weight }, vote.unverified, turn)
}

const electionOver = stale('election-over', 'the time to count votes for that block has passed')

/** The engine's `screen`. A vote names its block and so its committee: simulated nodes share one verdict. */
export function voteScreen(
  terms: Terms,
): (note: VoteNote, chain: LeiosChain, nowMs: number) => Verdict<VoteNote> {
  const judged = new WeakMap<VoteNote, { readonly verdict: Verdict<VoteNote>; readonly endsMs: number }>()
  return (note, chain, nowMs) => {
    const announcing = chain.get(note.block)
    if (!announcing) return early('unknown-block', `block ${note.block} has not arrived`, note.block)
    let known = judged.get(note)
    if (!known) {
      const { endsMs } = terms.timetable(announcing)
      // Weighing reads the block. An old one comes from the store, and nobody is blamed for a late vote.
      if (nowMs >= endsMs) return electionOver
      known = { verdict: weigh(terms, announcing, note), endsMs }
      judged.set(note, known)
    }
    return nowMs < known.endsMs ? known.verdict : electionOver
  }
}
