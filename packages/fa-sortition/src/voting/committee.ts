import { blake2b } from '@noble/hashes/blake2.js'
import { concatBytes, hexToBytes } from '@noble/hashes/utils.js'
import { digestId, encodeUint64, equalBytes, toId } from '@quorate/engine-api/basics'
import { ceilTimes, type Fraction, fraction } from '@quorate/praos/exact'
import type { PoolId } from '@quorate/praos/stake'
import { checkAmount, checkShare, outOfRange } from '../sortition/ranges.js'
import { seatCounter } from '../sortition/seats.js'
import { type Split, splitCommittee } from '../sortition/split.js'
import { type Motion, maxMessageBytes } from './format.js'
import type { ProvenPool } from './keys.js'

/** The domain tag of each role, so that a signature made for one never counts in the other. */
export const domainTags = {
  eligibility: 'QUORATE-FA-ELIGIBILITY-V01_BLS12381G1_XMD:SHA-256_SSWU_RO_POP_',
  vote: 'QUORATE-FA-VOTE-V01_BLS12381G1_XMD:SHA-256_SSWU_RO_POP_',
} as const

const maxElection = (1n << 64n) - 1n

/** What makes an epoch's committee. */
export interface CommitteeOptions {
  /** From `proveKeys`, in any order. */
  readonly pools: readonly ProvenPool[]
  /** The target number of seats, n. */
  readonly size: number
  /** The share of all stake that a certificate must weigh, tau. `planCommittees` finds the safe ones. */
  readonly quorum: Fraction
  /** 32 bytes that no other network uses, such as its genesis hash. */
  readonly network: Uint8Array
  /** The epoch's 32-byte nonce. Stake and keys must be fixed before it can be known. */
  readonly nonce: Uint8Array
}

/** A candidate's thresholds, and its latest proof, which comes first in a vote and again in a certificate. */
interface LastDraw {
  readonly count: (sigma: bigint) => number
  readonly proof: Uint8Array
  readonly seats: number
}

/**
 * The VRF value of an eligibility proof.
 *
 * Departure: the spec's appendix reads the signature's own bytes as a fraction, but those of a compressed point
 * lie only between 0.50 and 0.73. A valid signature has one encoding, so its hash is both unique and uniform.
 */
function sigmaOf(proof: Uint8Array, salt?: PoolId): bigint {
  return BigInt(toId(blake2b(salt ? concatBytes(proof, hexToBytes(salt)) : proof, { dkLen: 32 })))
}

/**
 * The pools whose sigma takes in their id as well as their proof.
 *
 * Departure: candidates that share a key have the same proof, and would all be lucky together, which no Poisson
 * bound covers. None can be barred for it, since anyone can register a copy of another pool's key and proof.
 */
function keySharers({ pools, persistentSeats }: Split<ProvenPool>): ReadonlySet<PoolId> {
  const holders = new Map<string, PoolId>()
  const sharers = new Set<PoolId>()
  for (const { poolId, provenKey } of pools.slice(persistentSeats)) {
    if (!provenKey) continue
    const key = digestId(provenKey)
    const holder = holders.get(key)
    if (holder) sharers.add(holder).add(poolId)
    else holders.set(key, poolId)
  }
  return sharers
}

/**
 * One epoch's voters and weights. Make it once per epoch: it keeps each candidate's thresholds.
 * Weights are whole numbers, of which `totalWeight` stands for all the stake, so no sum is ever rounded.
 */
export class Committee {
  readonly split: Split<ProvenPool>
  /** The mean weight of an election in which every pool votes. */
  readonly totalWeight: bigint
  /** The least weight of a certificate. */
  readonly quorumWeight: bigint
  readonly #context: Uint8Array
  readonly #keySharers: ReadonlySet<PoolId>
  readonly #weightPerStake: bigint
  readonly #lastDraws = new Map<number, LastDraw>()
  #voters: ReadonlyMap<PoolId, number> | undefined

  /** Throws `out-of-range`, or as `splitCommittee` does. */
  constructor({ pools, size, quorum, network, nonce }: CommitteeOptions) {
    checkShare('quorum', quorum)
    if (quorum.numerator === 0n) throw outOfRange('quorum', 'a share above 0', 0)
    for (const [field, bytes] of Object.entries({ network, nonce })) {
      if (!(bytes instanceof Uint8Array)) throw outOfRange(field, '32 bytes', `a ${typeof bytes}`)
      if (bytes.length !== 32) throw outOfRange(field, '32 bytes', bytes.length)
    }
    this.split = splitCommittee(pools, size)
    this.#weightPerStake = BigInt(this.split.lotterySeats)
    this.totalWeight = this.split.totalStake * this.#weightPerStake
    this.quorumWeight = ceilTimes(quorum, this.totalWeight)
    this.#context = concatBytes(network, nonce)
    this.#keySharers = keySharers(this.split)
  }

  /** A pool's voter number, unless it has no stake. */
  voterOf(poolId: PoolId): number | undefined {
    this.#voters ??= new Map(this.split.pools.map((pool, voter) => [pool.poolId, voter]))
    return this.#voters.get(poolId)
  }

  /** The key that a voter signs with, unless it cannot vote. */
  keyOf(voter: number): Uint8Array | undefined {
    return this.split.pools[voter]?.provenKey
  }

  /** Whether a voter has a seat in every election. */
  isPersistent(voter: number): boolean {
    return voter < this.split.persistentSeats
  }

  /** What each of a voter's seats weighs. */
  seatWeight(voter: number): bigint {
    return this.isPersistent(voter)
      ? this.#poolOf(voter).stake * this.#weightPerStake
      : this.split.lotteryStake
  }

  /** A weight as an exact share of all the stake. */
  shareOf(weight: bigint): Fraction {
    return fraction(weight, this.totalWeight)
  }

  /** The seats that a candidate's eligibility proof wins, if the proof is valid. */
  seatsWon(voter: number, proof: Uint8Array): number {
    const last = this.#lastDraws.get(voter)
    if (last && equalBytes(last.proof, proof)) return last.seats
    const { lotterySeats, lotteryStake } = this.split
    const { poolId, stake } = this.#poolOf(voter)
    const count = last?.count ?? seatCounter({ lotterySeats, stake, lotteryStake })
    const seats = count(sigmaOf(proof, this.#keySharers.has(poolId) ? poolId : undefined))
    this.#lastDraws.set(voter, { count, proof: new Uint8Array(proof), seats })
    return seats
  }

  /** What an eligibility proof signs: the network, the nonce and the election in eight big-endian bytes. */
  eligibilityBytes(election: bigint): Uint8Array {
    checkAmount('election', election, maxElection)
    return concatBytes(this.#context, encodeUint64(election))
  }

  /** What a vote signs: the same, and then the message. */
  voteBytes({ election, message }: Motion): Uint8Array {
    if (message.length > maxMessageBytes)
      throw outOfRange('message', `at most ${maxMessageBytes} bytes`, message.length)
    return concatBytes(this.eligibilityBytes(election), message)
  }

  #poolOf(voter: number): ProvenPool {
    const pool = this.split.pools[voter]
    if (!pool) throw outOfRange('voter', `a whole number below ${this.split.pools.length}`, voter)
    return pool
  }
}
