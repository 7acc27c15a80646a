import { QuorateError } from '@quorate/engine-api/basics'
import type { PoolId } from './pool-id.js'
import { checkPools, type Pool, totalStake } from './pools.js'

/** The pools that serve one epoch. An epoch with no change shares its snapshot with the one before. */
export interface StakeSnapshot<P extends Pool> {
  readonly pools: ReadonlyMap<PoolId, P>
  readonly totalStake: bigint
}

/** What has changed since the last snapshot, with the totals that the next one will have. */
export interface Amendments<P extends Pool> {
  /** The amended pools, oldest first. Each layer is over twice the next, so a block copies few and shares the rest. */
  readonly layers: readonly ReadonlyMap<PoolId, P>[]
  readonly poolCount: number
  readonly totalStake: bigint
}

/**
 * Cardano's snapshot pipeline: a change made in epoch e is frozen when e + 1 begins, and serves from e + 2.
 * A registry is never changed, so nothing done later can alter a past epoch.
 */
export interface Registry<P extends Pool> {
  readonly epoch: number
  /** Serves `epoch`. The ledger calls it "set". */
  readonly active: StakeSnapshot<P>
  /** Serves `epoch + 1`. The ledger calls it "mark". */
  readonly next: StakeSnapshot<P>
  readonly pending: Amendments<P>
}

/** A snapshot of these pools. Throws as `checkPools` does. */
export function takeSnapshot<P extends Pool>(pools: readonly P[]): StakeSnapshot<P> {
  checkPools(pools)
  return { pools: new Map(pools.map((pool) => [pool.poolId, pool])), totalStake: totalStake(pools) }
}

/** A registry with nothing pending. Unless `next` is given, the same pools serve the following epoch. */
export function openRegistry<P extends Pool>(
  epoch: number,
  active: StakeSnapshot<P>,
  next: StakeSnapshot<P> = active,
): Registry<P> {
  const pending = { layers: [], poolCount: next.pools.size, totalStake: next.totalStake }
  return { epoch, active, next, pending }
}

/** A pool as last amended, whether or not that is in force yet. */
export function latestPool<P extends Pool>(registry: Registry<P>, poolId: PoolId): P | undefined {
  const { pending, next } = registry
  return (pending.layers.findLast((layer) => layer.has(poolId)) ?? next.pools).get(poolId)
}

/** The layers as one map, in which a later layer's entry replaces an earlier one's. */
export function mergeLayers<P extends Pool>(layers: readonly ReadonlyMap<PoolId, P>[]): Map<PoolId, P> {
  const merged = new Map<PoolId, P>()
  for (const layer of layers) for (const [poolId, pool] of layer) merged.set(poolId, pool)
  return merged
}

function compact<P extends Pool>(layers: readonly ReadonlyMap<PoolId, P>[]): Amendments<P>['layers'] {
  const [older, newer] = layers.slice(-2)
  if (!older || !newer || older.size > 2 * newer.size) return layers
  return compact([...layers.slice(0, -2), mergeLayers([older, newer])])
}

/** The epoch from which a key registered now ages: this one for a new pool, the next for an update. */
export function keyStamp(registry: Registry<Pool>, poolId: PoolId): number {
  return latestPool(registry, poolId) ? registry.epoch + 1 : registry.epoch
}

/**
 * Adds or replaces a pool for each item for which `amend` gives one. `amend` sees the items before it
 * already applied, in a draft that it must not keep.
 */
export function amendRegistry<P extends Pool, I>(
  registry: Registry<P>,
  items: readonly I[],
  amend: (draft: Registry<P>, item: I) => P | undefined,
): Registry<P> {
  const changed = new Map<PoolId, P>()
  const pending = { ...registry.pending, layers: [...registry.pending.layers, changed] }
  const draft = { ...registry, pending }
  for (const item of items) {
    const pool = amend(draft, item)
    if (!pool) continue
    const before = latestPool(draft, pool.poolId)
    pending.poolCount += before ? 0 : 1
    pending.totalStake += pool.stake - (before?.stake ?? 0n)
    changed.set(pool.poolId, pool)
  }
  return changed.size === 0
    ? registry
    : { ...registry, pending: { ...pending, layers: compact(pending.layers) } }
}

/** Every fork that crosses a boundary with the same amendments gets the same snapshot, made once. */
const frozen = new WeakMap<Amendments<Pool>, StakeSnapshot<Pool>>()

function freeze<P extends Pool>({ next, pending }: Registry<P>): StakeSnapshot<P> {
  if (pending.layers.length === 0) return next
  const snapshot = frozen.get(pending) ?? {
    pools: mergeLayers([next.pools, ...pending.layers]),
    totalStake: pending.totalStake,
  }
  frozen.set(pending, snapshot)
  return snapshot as StakeSnapshot<P>
}

/** The registry in a later epoch, however much later. Throws `bad-epoch` for an earlier one. */
export function advanceRegistry<P extends Pool>(registry: Registry<P>, epoch: number): Registry<P> {
  if (!Number.isSafeInteger(epoch) || epoch < registry.epoch) {
    throw new QuorateError('bad-epoch', `epoch: expected a whole number from ${registry.epoch}, got ${epoch}`)
  }
  if (epoch === registry.epoch) return registry
  const next = freeze(registry)
  return openRegistry(epoch, epoch === registry.epoch + 1 ? registry.next : next, next)
}
