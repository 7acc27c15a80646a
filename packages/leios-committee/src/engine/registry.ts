import { QuorateError } from '@quorate/engine-api/basics'
import type { Bls } from '@quorate/praos/bls'
import {
  advanceRegistry,
  amendRegistry,
  checkPools,
  type KeyedPool,
  keyStamp,
  latestPool,
  openRegistry,
  type Pool,
  type PoolId,
  type Registry,
  takeSnapshot,
} from '@quorate/praos/stake'
import {
  type Candidate,
  type Committee,
  type CommitteeOptions,
  judgePools,
  seatCommittee,
} from '../committee.js'
import type { BlsKey } from '../keys.js'

/** A pool's registration certificate, as far as Leios reads it. With no key, the pool gives up any it had. */
export interface Registration {
  readonly poolId: PoolId
  readonly blsKey?: BlsKey | null
}

/**
 * Pools, keys and parameters over epochs. Whatever is done in epoch e reaches the committee of e + 2. Each
 * function returns a new registry and leaves the old one as it was, so a past committee never changes.
 */
export interface KeyRegistry {
  readonly pools: Registry<Candidate>
  /** For this epoch, for the next, and as last updated. */
  readonly options: readonly [active: CommitteeOptions, next: CommitteeOptions, latest: CommitteeOptions]
}

/** Throws `bad-parameter` now, and not two epochs on. */
function checked(options: CommitteeOptions): CommitteeOptions {
  seatCommittee([], options)
  return options
}

/** A registry whose pools serve at once, as those of genesis do. A key with no stated epoch is new. */
export function createKeyRegistry(
  bls: Bls,
  pools: readonly KeyedPool[],
  options: CommitteeOptions,
): KeyRegistry {
  const { epoch = 0, profile } = checked(options)
  const stamped = pools.map(({ key, ...pool }) => ({
    ...pool,
    key: key && { ...key, registeredEpoch: key.registeredEpoch ?? epoch },
  }))
  const snapshot = takeSnapshot(judgePools(bls, stamped, profile))
  return { pools: openRegistry(epoch, snapshot), options: [options, options, options] }
}

/**
 * Registers or re-registers pools, in order, with their proofs checked as one batch and never again. A new
 * pool has no stake. A key whose proof fails is `rejected`, and leaves its pool with none.
 */
export function registerPools(
  bls: Bls,
  registry: KeyRegistry,
  registrations: readonly Registration[],
): { readonly registry: KeyRegistry; readonly rejected: readonly Pick<Candidate, 'poolId' | 'proof'>[] } {
  const claims = registrations.map(({ poolId, blsKey }) => ({ poolId, stake: 0n, key: blsKey ?? undefined }))
  for (const claim of claims) checkPools([claim])
  const judged = judgePools(bls, claims, registry.options[0].profile)
  const pools = amendRegistry(registry.pools, judged, (draft, { poolId, key, proof }) => ({
    poolId,
    stake: latestPool(draft, poolId)?.stake ?? 0n,
    // Departure from late ledger revisions: as the Blueprint has it, the same key again restarts its age too.
    key: key && { publicKey: key.publicKey, registeredEpoch: keyStamp(draft, poolId) },
    proof,
  }))
  const rejected = judged.filter(({ key, proof }) => key && proof !== 'valid')
  return {
    registry: { ...registry, pools },
    rejected: rejected.map(({ poolId, proof }) => ({ poolId, proof })),
  }
}

/** Sets the stake of registered pools. Throws `unknown-pool` for any other. */
export function updateStake(registry: KeyRegistry, stakes: readonly Pool[]): KeyRegistry {
  checkPools(stakes)
  const pools = amendRegistry(registry.pools, stakes, (draft, { poolId, stake }) => {
    const pool = latestPool(draft, poolId)
    if (!pool) throw new QuorateError('unknown-pool', `pool ${poolId} is not registered`)
    return { ...pool, stake }
  })
  return { ...registry, pools }
}

/** Changes the committee's size or quorum, such as by what `decodeParameterUpdate` read. */
export function updateParameters(
  registry: KeyRegistry,
  update: Partial<Pick<CommitteeOptions, 'size' | 'quorum'>>,
): KeyRegistry {
  const [active, next, latest] = registry.options
  const { size = latest.size, quorum = latest.quorum } = update
  return { ...registry, options: [active, next, checked({ ...latest, size, quorum })] }
}

/** The registry in a later epoch, by default the next. */
export function advanceEpoch(registry: KeyRegistry, epoch: number = registry.pools.epoch + 1): KeyRegistry {
  if (epoch === registry.pools.epoch) return registry
  const [, next, latest] = registry.options
  const active = epoch === registry.pools.epoch + 1 ? next : latest
  return { pools: advanceRegistry(registry.pools, epoch), options: [active, latest, latest] }
}

/** The committee of the registry's epoch. Keys expire by that epoch, not by that of their snapshot. */
export function committeeOf({ pools, options: [options] }: KeyRegistry): Committee {
  return seatCommittee([...pools.active.pools.values()], { ...options, epoch: pools.epoch })
}
