import type { Effect, Tally } from '@quorate/engine-api'
import { type Id, present } from '@quorate/engine-api/basics'
import { frameNote } from '@quorate/praos'
import type { Bls } from '@quorate/praos/bls'
import type { PoolId } from '@quorate/praos/stake'
import type { Committee } from '../voting/committee.js'
import { VoteCount } from '../voting/count.js'
import { encodeCertificate } from '../voting/format.js'
import type { CertificateNote, VoteNote } from './notes.js'

/** One round as one node sees it. Every note that it is given has been screened and verified. */
export class Election {
  readonly #bls: Bls
  readonly #round: number
  readonly #firstVotes = new Map<PoolId, VoteNote>()
  readonly #equivocators = new Set<PoolId>()
  readonly #counts = new Map<Id, VoteCount>()
  #leader: { readonly weight: bigint; readonly committee: Committee } | undefined
  #certified: CertificateNote | undefined

  constructor(bls: Bls, round: number) {
    this.#bls = bls
    this.#round = round
  }

  /** Counts a pool's first vote. A second one, for another block, is ignored and gives evidence. */
  addVote(note: VoteNote): Effect | undefined {
    const judged = present(note.judged, 'a replica is given screened votes')
    const first = this.#firstVotes.get(judged.poolId)
    if (first) return first.block === note.block ? undefined : this.#expose(judged.poolId, first, note)
    this.#firstVotes.set(judged.poolId, note)
    let count = this.#counts.get(note.block)
    if (!count) {
      count = new VoteCount(this.#bls, judged.committee, note.vote)
      this.#counts.set(note.block, count)
    }
    count.add(judged)
    this.#raise(count.box.weight, judged.committee)
    return undefined
  }

  addCertificate(note: CertificateNote): void {
    this.#certified ??= note
    if (note.judged) this.#raise(note.judged.weight, note.judged.committee)
  }

  /** The certificate that the votes so far make for a block, if they are a quorum. */
  certify(block: Id): CertificateNote | undefined {
    const certificate = this.#counts.get(block)?.certificate()
    return (
      certificate && {
        kind: 'certificate',
        round: this.#round,
        block,
        certificate,
        bytes: encodeCertificate(certificate),
      }
    )
  }

  /** What to report when the round ends. */
  close(): Effect[] {
    if (!this.#leader) return []
    const { weight, committee } = this.#leader
    const tally: Tally = {
      election: `round ${this.#round}`,
      weight,
      quorum: committee.quorumWeight,
      total: committee.totalWeight,
      certificateBytes: this.#certified?.bytes.length,
    }
    const effects: Effect[] = [{ kind: 'tally', ...tally }]
    const lotteryVotes = this.#certified?.certificate.lotteryVoters.length
    if (lotteryVotes) {
      const detail = `the certificate of round ${this.#round} holds lottery votes: ${lotteryVotes}`
      effects.push({ kind: 'report', code: 'lottery-votes-certified', detail })
    }
    return effects
  }

  #raise(weight: bigint, committee: Committee): void {
    if (!this.#leader || weight > this.#leader.weight) this.#leader = { weight, committee }
  }

  #expose(poolId: PoolId, first: VoteNote, second: VoteNote): Effect | undefined {
    if (this.#equivocators.has(poolId)) return undefined
    this.#equivocators.add(poolId)
    const detail = `pool ${poolId} voted for two blocks in round ${this.#round}`
    return {
      kind: 'report',
      code: 'vote-equivocation',
      detail,
      evidence: [first, second].map(({ bytes }) => frameNote(bytes)),
    }
  }
}
