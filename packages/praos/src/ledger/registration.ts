import { accept, type Check, early, invalid, stale, type Verdict } from '@quorate/engine-api/basics'
import { possessionCheck } from '../bls/index.js'
import { keyStamp, latestPool, type Registry } from '../stake/index.js'
import { type Change, changeMessage } from '../wire/change.js'
import type { PoolRecord } from './epoch.js'
import { type Network, tags } from './network.js'
import { maxPools } from './settings.js'

/** How far a change's sequence may run ahead of the chain. It caps what one pool can have relayed. */
const maxSequenceLead = 16

function checksOf(network: Network, change: Change): Check[] {
  const { poolKey, signature, amendment } = change
  const signed = {
    scheme: tags.change,
    keys: [poolKey],
    message: changeMessage(network.id, change),
    signature,
  }
  const key = amendment.field === 'key' ? amendment.key : undefined
  return key ? [signed, possessionCheck(key.publicKey, key.proof, network.possessionTag)] : [signed]
}

/** The pool's entry after a change. A refusal that is not `invalid` might not hold on another chain. */
export function admitChange(
  network: Network,
  registry: Registry<PoolRecord>,
  change: Change,
): Verdict<PoolRecord> {
  const { poolId, poolKey, sequence, amendment } = change
  const known = latestPool(registry, poolId)
  // Departure: there are no coins to delegate, so a pool's word is all that backs a change of its stake.
  if (!network.settings.selfDeclaredStake && (!known || amendment.field === 'stake')) {
    return invalid('stake-is-fixed', 'pools and their stake are fixed unless selfDeclaredStake is set')
  }
  if (!known && registry.pending.poolCount >= maxPools) {
    return stale('registry-full', `the registry holds its limit of ${maxPools} pools`)
  }
  const pool = known ?? { poolId, poolKey, stake: 0n, sequences: { key: 0, stake: 0 } }
  const last = pool.sequences[amendment.field]
  if (sequence <= last) return stale('change-replayed', `sequence ${sequence} is not above ${last}`)
  if (sequence > last + maxSequenceLead) {
    return early('change-too-far-ahead', `over ${maxSequenceLead} changes would be waiting for a block`)
  }
  if (amendment.field === 'stake' && amendment.stake === 0n && registry.pending.totalStake === pool.stake) {
    return stale('no-stake-left', 'no pool would have stake, and the chain would end')
  }
  const amended =
    amendment.field === 'stake'
      ? { stake: amendment.stake }
      : { key: amendment.key && { ...amendment.key, registeredEpoch: keyStamp(registry, poolId) } }
  return accept(
    { ...pool, ...amended, sequences: { ...pool.sequences, [amendment.field]: sequence } },
    checksOf(network, change),
    `${amendment.field}/${sequence}/${poolId}`,
  )
}
