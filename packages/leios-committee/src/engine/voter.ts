import { type Effect, emptyPayload, type Payload, type Step } from '@quorate/engine-api'
import { type Id, present } from '@quorate/engine-api/basics'
import { blobId, encodeBlob, type Plan, type Voter, type VoterInput, type VoterOptions } from '@quorate/praos'
import type { Certificate } from '../certificate.js'
import { Election } from './election.js'
import { Elector } from './elector.js'
import { encodeExtension, type LeiosChain, type LeiosEntry, type LeiosParts } from './messages.js'
import type { Terms } from './terms.js'

/** Whatever did not fit in the ranking block becomes its endorser block. */
function seal(payload: Payload, overflow: Payload, certificate?: Certificate): ReturnType<Plan['seal']> {
  const announcement = overflow.transactions.length > 0 ? encodeBlob(overflow) : undefined
  return {
    extension: encodeExtension({ certificate, announcement }),
    payload,
    effects: announcement ? [{ kind: 'send', bytes: announcement.bytes }] : [],
  }
}

/** A node's part in Leios: it fetches endorser blocks, votes, counts votes and certifies. */
export class LeiosVoter implements Voter<LeiosParts> {
  readonly #terms: Terms
  readonly #elector: Elector | undefined
  /** The elections whose votes are still counted, by announcing block. */
  readonly #open = new Map<Id, Election>()
  /** Those that ended with a quorum, until the chain has grown past them. */
  readonly #won = new Map<Id, Election>()
  /** The answer to most votes, which change no timer. */
  #idle: Step = { effects: [] }

  constructor(terms: Terms, { member, equivocated }: VoterOptions<LeiosParts>) {
    this.#terms = terms
    this.#elector = member && new Elector(terms, member, equivocated)
  }

  step(input: VoterInput<LeiosParts>, chain: LeiosChain, nowMs: number): Step {
    if (input.kind === 'note') {
      const report = this.#open.get(input.note.block)?.count(input.note)
      return report ? { ...this.#idle, effects: [report] } : this.#idle
    }
    const effects: Effect[] = []
    if (input.kind === 'block') effects.push(...this.#announce(input.entry, nowMs))
    else if (input.kind === 'wake') effects.push(...(this.#elector?.warn(chain.head) ?? []))
    else {
      const election = this.#open.get(input.id) ?? this.#won.get(input.id)
      if (election) election.valid = input.valid
    }
    effects.push(...(this.#elector?.decide(chain, nowMs) ?? []), ...this.#end(chain, nowMs))
    this.#idle = { effects: [], wakeAtMs: this.#nextMoment(nowMs) }
    return { ...this.#idle, effects }
  }

  plan(parent: LeiosEntry, slot: number): Plan {
    const { network } = this.#terms
    const { maxEndorserBlockBytes } = this.#terms.parameters(network.tick(parent.state, slot).epoch)
    const election = this.#won.get(parent.header.id) ?? this.#open.get(parent.header.id)
    // A leader that lacks the endorser block could not adopt its own block, nor build on top of it.
    const certificate = election?.valid && slot >= election.timetable.certifySlot && election.certificate()
    if (certificate) {
      return {
        after: election.blob,
        maxBytes: [maxEndorserBlockBytes],
        seal: ([overflow]) => seal(emptyPayload, present(overflow), certificate),
      }
    }
    return {
      maxBytes: [network.settings.maxBlockBytes, maxEndorserBlockBytes],
      seal: ([payload, overflow]) => seal(present(payload), present(overflow)),
    }
  }

  query(method: string): unknown {
    if (method !== 'leios_votes') return undefined
    const { cast = 0, skipped = {} } = this.#elector?.record ?? {}
    return { cast, skipped: { ...skipped } }
  }

  /** Opens an election, unless the block comes after its end, as old blocks do when a node catches up. */
  #announce(entry: LeiosEntry, nowMs: number): Effect[] {
    const { announcement } = entry.block.extension
    const { id } = entry.header
    if (!announcement || this.#open.has(id) || nowMs >= this.#terms.timetable(entry).endsMs) return []
    const election = new Election(this.#terms, entry, blobId(announcement), nowMs)
    for (const other of this.#open.values()) {
      if (other.entry.state.slot !== entry.state.slot) continue
      other.rivals.push(election)
      election.rivals.push(other)
    }
    this.#open.set(id, election)
    this.#elector?.undecided.add(election)
    return [{ kind: 'validate', id, parent: id, payload: election.blob }]
  }

  #end(chain: LeiosChain, nowMs: number): Effect[] {
    const tallies: Effect[] = []
    for (const [id, election] of this.#open) {
      if (nowMs < election.timetable.endsMs) continue
      this.#open.delete(id)
      if (election.hasQuorum) this.#won.set(id, election)
      tallies.push(election.tally())
    }
    for (const [id, { entry }] of this.#won) {
      if (entry.header.height < chain.head.header.height) this.#won.delete(id)
    }
    return tallies
  }

  #nextMoment(nowMs: number): number | undefined {
    const moments = [...this.#open.values()].map((election) => {
      const { opensMs, closesMs, endsMs } = election.timetable
      if (!this.#elector?.undecided.has(election)) return endsMs
      return nowMs < opensMs ? opensMs : closesMs
    })
    return moments.length > 0 ? Math.min(...moments) : undefined
  }
}
