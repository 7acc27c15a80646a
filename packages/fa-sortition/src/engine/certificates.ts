import type { Effect } from '@quorate/engine-api'
import { type Id, present, Recent, toId } from '@quorate/engine-api/basics'
import { frameNote } from '@quorate/praos'
import type { CertificateNote, PerasEntry } from './notes.js'
import type { Rounds } from './rounds.js'

/** How many of the latest rounds a second certificate is compared with. */
const rememberedRounds = 128
/** For how many committees the newest certificate is kept. A chain has one committee an epoch. */
const rememberedCommittees = 16

interface Seen {
  readonly note: CertificateNote
  /** Whether it arrived before its round ended. */
  readonly inTime: boolean
  /** The nonce of the committee that made it. */
  readonly nonce: Id
}

/** Two in a round break the protocol's assumptions. The lower id is taken, so that nodes still agree. */
function newestFirst({ note: left }: Seen, { note: right }: Seen): number {
  return right.round - left.round || (left.block < right.block ? -1 : 1)
}

/** The certificates that a node knows: CIP-140's Certs, as far back as its rules look. */
export class Certificates {
  readonly #rounds: Rounds
  readonly #byRound = new Recent<number, Map<Id, CertificateNote>>(rememberedRounds)
  /** The newest of each committee, newest first. */
  #newest: readonly Seen[] = []

  constructor(rounds: Rounds) {
    this.#rounds = rounds
  }

  /**
   * The newest, cert', for the chain that ends in `head`, unless that is still the one that genesis stands for.
   *
   * Departure: CIP-140 has one committee a round. Here each old block or side fork implies its own, so an adversary
   * could search them for a lucky nonce or a quorum of stake long gone. Only this chain's committees steer its votes.
   */
  newest(head: PerasEntry): Seen | undefined {
    return this.#newest.find(({ note, nonce }) => {
      const epoch = this.#rounds.epochOf(note.round, head.state)
      return !epoch || toId(epoch.nonce) === nonce
    })
  }

  /** Whether a round is certified. */
  has(round: number): boolean {
    return round === 0 || this.#byRound.get(round) !== undefined
  }

  /** Takes a certificate that is valid by the state of `judge`. Gives the evidence if its round has another. */
  add(note: CertificateNote, judge: PerasEntry, currentRound: number): Effect[] {
    const { round, block } = note
    const nonce = toId(present(this.#rounds.epochOf(round, judge.state)).nonce)
    this.#rank({ note, inTime: currentRound <= round, nonce })
    const known = this.#byRound.remember(round, () => new Map())
    if (known.has(block)) return []
    const [rival] = known.values()
    known.set(block, note)
    if (!rival) return []
    const detail = `round ${round} has certificates for both ${rival.block} and ${block}`
    return [
      {
        kind: 'report',
        code: 'certificate-equivocation',
        detail,
        evidence: [rival, note].map(({ bytes }) => frameNote(bytes)),
      },
    ]
  }

  #rank(seen: Seen): void {
    const earlier = this.#newest.find(({ nonce }) => nonce === seen.nonce)
    if (earlier && newestFirst(seen, earlier) > 0) return
    const others = this.#newest.filter((other) => other !== earlier)
    this.#newest = [...others, seen].sort(newestFirst).slice(0, rememberedCommittees)
  }
}
