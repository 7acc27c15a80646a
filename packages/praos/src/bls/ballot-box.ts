import type { Check } from '@quorate/engine-api/basics'
import type { Bls } from './bls.js'

/** A vote that has passed every rule but its signatures. */
export interface Ballot {
  readonly seat: number
  readonly weight: bigint
  readonly signature: Uint8Array
}

/** Bounds the queue that a flood of forged votes could build. Larger batches are barely cheaper per vote. */
const maxQueued = 1024

/**
 * Counts one election's votes, one per seat. A seat is taken only by a vote whose signatures hold.
 * It keeps the ballots and checks that it is given, so their bytes must not change.
 */
export class BallotBox<B extends Ballot> {
  readonly #bls: Pick<Bls, 'verify'>
  readonly #onForged: ((ballot: B) => void) | undefined
  readonly #counted = new Map<number, B>()
  #weight = 0n
  #queue: { readonly ballot: B; readonly unverified: readonly Check[] }[] = []
  /** The greatest weight claimed in the queue for each seat that is not counted. */
  readonly #claims = new Map<number, bigint>()
  #claimed = 0n

  constructor(bls: Pick<Bls, 'verify'>, onForged?: (ballot: B) => void) {
    this.#bls = bls
    this.#onForged = onForged
  }

  /** The number of counted votes. */
  get size(): number {
    return this.#counted.size
  }

  /** The weight of the counted votes. */
  get weight(): bigint {
    return this.#weight
  }

  /** The most that `weight` can be after `settle`. Below the quorum, verifying can wait for a larger batch. */
  get claimedWeight(): bigint {
    return this.#weight + this.#claimed
  }

  has(seat: number): boolean {
    return this.#counted.has(seat)
  }

  /** The vote that is counted for a seat. */
  get(seat: number): B | undefined {
    return this.#counted.get(seat)
  }

  /** Counts a vote, or queues it if it has `unverified` signatures. False if its seat is already counted. */
  add(ballot: B, unverified?: readonly Check[]): boolean {
    if (this.#counted.has(ballot.seat)) return false
    if (unverified === undefined || unverified.length === 0) {
      this.#count(ballot)
      return true
    }
    const earlier = this.#claims.get(ballot.seat) ?? 0n
    if (ballot.weight > earlier) {
      this.#claims.set(ballot.seat, ballot.weight)
      this.#claimed += ballot.weight - earlier
    }
    if (this.#queue.push({ ballot, unverified }) >= maxQueued) this.settle()
    return true
  }

  /** Verifies the queue as one batch, counts the true votes and reports the forged ones. */
  settle(): void {
    const queue = this.#queue
    this.#queue = []
    this.#claims.clear()
    this.#claimed = 0n
    const answers = this.#bls.verify(queue.flatMap(({ unverified }) => unverified))
    const forged: B[] = []
    let next = 0
    for (const { ballot, unverified } of queue) {
      if (!unverified.every((_check, index) => answers[next + index])) forged.push(ballot)
      else if (!this.#counted.has(ballot.seat)) this.#count(ballot)
      next += unverified.length
    }
    for (const ballot of forged) this.#onForged?.(ballot)
  }

  /** The counted votes in seat order. */
  ballots(): B[] {
    return [...this.#counted.values()].sort((left, right) => left.seat - right.seat)
  }

  #count(ballot: B): void {
    this.#counted.set(ballot.seat, ballot)
    this.#weight += ballot.weight
    if (this.#claims.size === 0) return
    this.#claimed -= this.#claims.get(ballot.seat) ?? 0n
    this.#claims.delete(ballot.seat)
  }
}
