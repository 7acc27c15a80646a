import { invalid, present, QuorateError } from '@quorate/engine-api/basics'
import type { Bls } from '@quorate/praos/bls'
import { ceilTimes, type Fraction } from '@quorate/praos/exact'
import { byRank, type KeyedPool, type Pool, type PoolId, rankPools, totalStake } from '@quorate/praos/stake'
import { judgeProofs, type ProofStatus } from './keys.js'
import { checkShare, checkWhole, mainnetMaxKeyAgeEpochs } from './parameters.js'
import { type Profile, rulesOf } from './profile.js'
import type { LeiosRefusal } from './refusal.js'

/** The most seats that a certificate's bitfield can mark. */
export const maxSeats = 65_536

/** Why a seat cannot sign. */
export type KeylessReason = 'none' | 'bad-proof' | 'other-profile' | 'expired'

/** A pool's voting key as it stands in one epoch. Exactly one of `publicKey` and `keyless` is set. */
export interface KeyState {
  readonly publicKey?: Uint8Array
  readonly keyless?: KeylessReason
  /** The last epoch in which the key counts, if its proof is valid and its registration epoch known. */
  readonly lastEpoch?: number
}

/** A place on the committee. Its weight is its pool's stake, whether or not it can sign. */
export interface Seat extends Pool, KeyState {
  /** Counted from 0. It is what votes and certificates refer to. */
  readonly index: number
}

/** The voters of one epoch. */
export interface Committee {
  readonly profile: Profile
  readonly seats: readonly Seat[]
  readonly seatOf: ReadonlyMap<PoolId, Seat>
  /** The keys of the seats that can sign, in seat order. */
  readonly keys: readonly Uint8Array[]
  /** All active stake, seated or not. */
  readonly totalStake: bigint
  readonly seatedStake: bigint
  /** The stake of the seats that can sign. */
  readonly keyedStake: bigint
  readonly quorum: Fraction
  /** The least stake that meets the quorum. */
  readonly quorumStake: bigint
}

/** What decides whether a key counts. */
export interface KeyRules {
  /** The epoch that the committee serves. Without it, or a key's `registeredEpoch`, that key cannot expire. */
  readonly epoch?: number
  /** By default mainnet's 21. */
  readonly maxKeyAgeEpochs?: number
  readonly profile?: Profile
}

/** The parameters of one epoch's committee. */
export interface CommitteeOptions extends KeyRules {
  /** N_c, protocol parameter 43. */
  readonly size: number
  /** Tau, protocol parameter 44: a share of all active stake. */
  readonly quorum: Fraction
}

/** A pool whose proof of possession has been judged already, as a ledger does at registration. */
export interface Candidate extends Pool {
  readonly key?: { readonly publicKey: Uint8Array; readonly registeredEpoch?: number }
  readonly proof: ProofStatus | 'none'
}

/** Throws unless the key rules are in range, and returns the function that applies them. */
export function keyStateUnder(rules: KeyRules): (candidate: Candidate) => KeyState {
  const epoch = checkWhole('epoch', rules.epoch ?? 0, 0)
  const maxAge = checkWhole('maxKeyAgeEpochs', rules.maxKeyAgeEpochs ?? mainnetMaxKeyAgeEpochs, 1)
  return ({ key, proof }) => {
    if (proof !== 'valid') return { keyless: proof }
    const { publicKey, registeredEpoch } = present(key, 'a valid proof comes with its key')
    if (registeredEpoch === undefined) return { publicKey }
    // The ledger's inequality: a key counts while epoch < registeredEpoch + maxKeyAge.
    const lastEpoch = checkWhole('registeredEpoch', registeredEpoch, 0) + maxAge - 1
    return epoch <= lastEpoch ? { publicKey, lastEpoch } : { keyless: 'expired', lastEpoch }
  }
}

/** Judges the pools' proofs of possession as one batch. The keys are copied, so each stays the one judged. */
export function judgePools(
  bls: Bls | undefined,
  pools: readonly KeyedPool[],
  profile?: Profile,
): Candidate[] {
  const copies = pools.map(({ key }) => key && { ...key, publicKey: new Uint8Array(key.publicKey) })
  const keys = copies.filter((key) => key !== undefined)
  if (keys.length > 0 && bls === undefined) {
    throw new QuorateError('bad-parameter', 'bls: needed to check the proofs of pools that have keys')
  }
  const proofs = bls ? judgeProofs(bls, keys, profile) : []
  let next = 0
  return pools.map(({ poolId, stake, key }, index) => ({
    poolId,
    stake,
    key: copies[index],
    proof: key ? present(proofs[next++]) : 'none',
  }))
}

function topPools<P extends Pool>(ranked: readonly P[], { size }: CommitteeOptions): P[] {
  return ranked.slice(0, checkWhole('size', size, 0, maxSeats))
}

function seat(seated: readonly Candidate[], total: bigint, options: CommitteeOptions): Committee {
  const { quorum, profile = 'cardano' } = options
  rulesOf(profile)
  const keyStateOf = keyStateUnder(options)
  const seats = seated.map((candidate, index): Seat => {
    const { publicKey, keyless, lastEpoch } = keyStateOf(candidate)
    return { index, poolId: candidate.poolId, stake: candidate.stake, publicKey, keyless, lastEpoch }
  })
  const seatOf = new Map<PoolId, Seat>()
  for (const seat of seats) seatOf.set(seat.poolId, seat)
  const keyed = seats.filter(({ publicKey }) => publicKey)
  return {
    profile,
    seats,
    seatOf,
    keys: keyed.map(({ publicKey }) => present(publicKey)),
    totalStake: total,
    seatedStake: totalStake(seats),
    keyedStake: totalStake(keyed),
    quorum,
    // With no stake at all, every share is zero and meets no quorum above it.
    quorumStake: ceilTimes(checkShare('quorum', quorum), total === 0n ? 1n : total),
  }
}

/**
 * Seats the top `size` pools by stake, ties by ascending pool id, and checks their proofs of possession.
 * `pools` is the whole active stake distribution, pools with no stake or no key included.
 * `bls` may be left out if no pool has a key.
 */
export function selectCommittee(
  bls: Bls | undefined,
  pools: readonly KeyedPool[],
  options: CommitteeOptions,
): Committee {
  return selectFromRanked(bls, rankPools(pools), options)
}

/** `selectCommittee` for pools in the order of `rankPools`. */
export function selectFromRanked(
  bls: Bls | undefined,
  ranked: readonly KeyedPool[],
  options: CommitteeOptions,
): Committee {
  return seat(judgePools(bls, topPools(ranked, options), options.profile), totalStake(ranked), options)
}

/** `selectCommittee` for a registry that has checked each pool and judged its proof at registration. */
export function seatCommittee(candidates: readonly Candidate[], options: CommitteeOptions): Committee {
  return seat(topPools(candidates.toSorted(byRank), options), totalStake(candidates), options)
}

/** Why a pool cannot sign, as a clause. */
export function explainKeyless({ keyless, lastEpoch }: KeyState, profile?: Profile): string {
  if (keyless === 'expired') return `its key expired after epoch ${lastEpoch}`
  if (keyless === 'other-profile')
    return `its proof of possession holds only under profile ${rulesOf(profile).other}`
  return keyless === 'bad-proof' ? 'its proof of possession is invalid' : 'it has registered no key'
}

/** The refusal of a signature that is claimed for a keyless seat. */
export function refuseKeyless(code: string, seat: Seat, profile: Profile): LeiosRefusal {
  return {
    ...invalid(
      code,
      `seat ${seat.index} (pool ${seat.poolId}) cannot sign: ${explainKeyless(seat, profile)}`,
    ),
    seat: seat.index,
    otherProfile: seat.keyless === 'other-profile' ? rulesOf(profile).other : undefined,
  }
}
