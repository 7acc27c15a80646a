import { type Check, present } from '@quorate/engine-api/basics'
import { type Ballot, BallotBox, type Bls, encodeBitfield } from '@quorate/praos/bls'
import type { Committee } from './committee.js'
import type { Certificate, Motion, Vote } from './format.js'
import type { WeighedVote } from './vote.js'

type CastBallot = Ballot & { readonly vote: Vote }

/** Adding to the running sum has a fixed cost, which fewer votes than this would not repay. */
const minVotesPerSum = 64

/** The screened votes for one motion, and the certificate that they make. */
export class VoteCount {
  readonly box: BallotBox<CastBallot>
  readonly #bls: Bls
  readonly #committee: Committee
  readonly #motion: Motion
  /** The sum of the signatures of the persistent voters in `#summed`. Lottery votes wait, as they may not be needed. */
  #sum: Uint8Array[] = []
  readonly #summed = new Set<number>()
  #nextSumAt = minVotesPerSum

  constructor(bls: Bls, committee: Committee, motion: Motion, onForged?: (vote: Vote) => void) {
    this.box = new BallotBox(bls, ({ vote }) => onForged?.(vote))
    this.#bls = bls
    this.#committee = committee
    this.#motion = motion
  }

  /** Counts a vote, or queues it if it has `unverified` signatures. False if its voter is already counted. */
  add({ vote, weight }: WeighedVote, unverified?: readonly Check[]): boolean {
    const added = this.box.add({ seat: vote.voter, weight, signature: vote.signature, vote }, unverified)
    this.#advanceSum()
    return added
  }

  settle(): void {
    this.box.settle()
    this.#advanceSum()
  }

  /** Every counted persistent vote and the fewest lottery votes that reach `targetWeight`, given a quorum. */
  certificate(targetWeight: bigint = this.#committee.quorumWeight): Certificate | undefined {
    if (this.box.weight < this.#committee.quorumWeight) return undefined
    const ballots = this.box.ballots()
    const persistent = ballots.filter(({ vote }) => !vote.proof)
    const lottery = ballots.slice(persistent.length).sort((left, right) => Number(right.weight - left.weight))
    let weight = persistent.reduce((total, ballot) => total + ballot.weight, 0n)
    let taken = 0
    while (weight < targetWeight && taken < lottery.length) weight += present(lottery[taken++]).weight
    const needed = lottery.slice(0, taken).sort((left, right) => left.seat - right.seat)
    const signature = this.#sumWith([...persistent.filter(({ seat }) => !this.#summed.has(seat)), ...needed])
    if (!signature) return undefined
    return {
      election: this.#motion.election,
      message: this.#motion.message,
      persistentVoters: encodeBitfield(
        persistent.map(({ seat }) => seat),
        this.#committee.split.persistentSeats,
      ),
      lotteryVoters: needed.map(({ seat, vote }) => ({ voter: seat, proof: present(vote.proof) })),
      signature,
    }
  }

  #advanceSum(): void {
    const counted = this.box.size
    if (counted < this.#nextSumAt) return
    this.#nextSumAt = counted + Math.max(minVotesPerSum, counted >> 2)
    const fresh = this.box.ballots().filter(({ seat, vote }) => !vote.proof && !this.#summed.has(seat))
    const sum = fresh.length > 0 ? this.#sumWith(fresh) : undefined
    if (!sum) return
    this.#sum = [sum]
    for (const { seat } of fresh) this.#summed.add(seat)
  }

  /** Voters can choose keys that cancel. Their votes then have no sum until another joins them. */
  #sumWith(ballots: readonly Ballot[]): Uint8Array | undefined {
    const sum = this.#bls.aggregate([...this.#sum, ...ballots.map(({ signature }) => signature)])
    return this.#bls.isSignature(sum) ? sum : undefined
  }
}
