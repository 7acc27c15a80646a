import type { Effect } from '@quorate/engine-api'
import { fromId } from '@quorate/engine-api/basics'
import type { Member } from '@quorate/praos'
import { latestPool } from '@quorate/praos/stake'
import { explainKeyless } from '../committee.js'
import { signVote } from '../vote.js'
import type { Election } from './election.js'
import { encodeVoteNote, type LeiosChain, type LeiosEntry } from './messages.js'
import type { Terms } from './terms.js'

const reasons = {
  'not-seated': 'the pool has no seat',
  keyless: 'this node does not hold the key of its seat',
  'late-header': 'the header came later than L_hdr into its slot',
  equivocation: 'its issuer signed another block for the slot',
  'already-voted': 'the pool has voted in that slot or a later one',
  'invalid-endorser-block': 'the endorser block is invalid',
  'missing-endorser-block': 'the endorser block did not arrive in time',
  'not-tip': 'the block was not the tip',
  'window-missed': 'the node did not run while voting was open',
} as const

type Reason = keyof typeof reasons

/** A new key serves two epochs after it is registered. The warning comes one epoch before that is too late. */
const warningEpochs = 3

/** Decides, for one pool, whether and when to vote in each election (CIP-164, step 3). */
export class Elector {
  /** The elections in which the pool may yet vote. */
  readonly undecided = new Set<Election>()
  readonly record: { cast: number; skipped: Partial<Record<Reason, number>> } = { cast: 0, skipped: {} }
  readonly #terms: Terms
  readonly #member: Member
  readonly #equivocated: (entry: LeiosEntry) => boolean
  // After a restart every header of an earlier vote's slot is late, so this need not be stored.
  #lastSlot = 0
  #warnedEpoch = -1

  constructor(terms: Terms, member: Member, equivocated: (entry: LeiosEntry) => boolean) {
    this.#terms = terms
    this.#member = member
    this.#equivocated = equivocated
  }

  /** Votes or gives up in every election where the time has come to. */
  decide(chain: LeiosChain, nowMs: number): Effect[] {
    const effects: Effect[] = []
    for (const election of this.undecided) {
      const { opensMs, closesMs } = election.timetable
      if (nowMs < opensMs) continue
      const awaited = whatIsAwaited(election, chain)
      const reason = this.#bar(election) ?? (nowMs >= closesMs ? (awaited ?? 'window-missed') : undefined)
      if (!reason && awaited) continue
      this.undecided.delete(election)
      effects.push(...(reason ? this.#skip(election, reason) : this.#vote(election)))
    }
    return effects
  }

  /** Says, once an epoch, if the pool's newest key is about to expire. */
  warn({ state }: LeiosEntry): Effect[] {
    if (state.epoch.number <= this.#warnedEpoch) return []
    this.#warnedEpoch = state.epoch.number
    const registered = latestPool(state.registry, this.#member.poolId)?.key?.registeredEpoch
    const epochsLeft = (registered ?? Number.NaN) + this.#terms.maxKeyAgeEpochs - state.epoch.number
    if (!(epochsLeft > 0 && epochsLeft <= warningEpochs)) return []
    const detail = `the voting key counts until epoch ${state.epoch.number + epochsLeft - 1}; send key_rotate`
    return [{ kind: 'report', code: 'key-expiring', detail }]
  }

  /** What rules a vote out for good. */
  #bar({ entry, committee, timetable, arrivedMs, valid }: Election): Reason | undefined {
    const seat = committee.seatOf.get(this.#member.poolId)
    if (!seat) return 'not-seated'
    if (!seat.publicKey) return 'keyless'
    if (arrivedMs > timetable.headerDueMs) return 'late-header'
    if (this.#equivocated(entry)) return 'equivocation'
    if (entry.state.slot <= this.#lastSlot) return 'already-voted'
    return valid === false ? 'invalid-endorser-block' : undefined
  }

  #vote(election: Election): Effect[] {
    const { entry, committee } = election
    const seat = committee.seatOf.get(this.#member.poolId)
    const signer = this.#member.signerIn(entry.state.epoch)
    if (!seat || !signer) return this.#skip(election, 'keyless')
    this.#lastSlot = entry.state.slot
    this.record.cast++
    const bytes = encodeVoteNote(signVote(signer, fromId(entry.header.id), seat.index, committee.profile))
    return [{ kind: 'send', bytes, duty: { lane: 'vote', position: [BigInt(entry.state.slot)] } }]
  }

  #skip({ entry, committee }: Election, reason: Reason): Effect[] {
    this.record.skipped[reason] = (this.record.skipped[reason] ?? 0) + 1
    const seat = committee.seatOf.get(this.#member.poolId)
    if (!seat) return []
    const why = seat.keyless ? `the seat cannot sign: ${explainKeyless(seat)}` : reasons[reason]
    return [{ kind: 'report', code: `no-vote-${reason}`, detail: `slot ${entry.state.slot}: ${why}` }]
  }
}

/** What stands in the way of a vote for now, and may yet change. */
function whatIsAwaited({ entry, valid }: Election, chain: LeiosChain): Reason | undefined {
  if (chain.head.header.id !== entry.header.id) return 'not-tip'
  return valid === undefined ? 'missing-endorser-block' : undefined
}
