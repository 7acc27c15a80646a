// The base's blocks, changes and state as JSON.
import { bytesToHex } from '@noble/hashes/utils.js'
import { parseSettings, settingsObject, wholeNumber } from '@quorate/engine-api/settings'
import * as v from 'valibot'
import type { PoolRecord } from '../ledger/epoch.js'
import type { Ledger } from '../ledger/state.js'
import { advanceRegistry, byRank, type StakeSnapshot } from '../stake/index.js'
import type { Block } from '../wire/block.js'
import type { Change } from '../wire/change.js'

export function describeChange({ poolId, sequence, amendment }: Change): object {
  if (amendment.field === 'stake') return { poolId, sequence, stake: amendment.stake.toString() }
  return { poolId, sequence, votingKey: amendment.key ? bytesToHex(amendment.key.publicKey) : null }
}

export function describeBlock({ header, slot, issuer, payload, changes }: Block<unknown>): object {
  return {
    id: header.id,
    parent: header.parent,
    height: Number(header.height),
    slot,
    issuer,
    transactions: payload.transactions.length,
    changes: changes.map(describeChange),
  }
}

export function describeEpoch({ slot, epoch }: Ledger): object {
  return {
    slot,
    epoch: epoch.number,
    firstSlot: epoch.firstSlot,
    nonce: bytesToHex(epoch.nonce),
    pools: epoch.pools.size,
    totalStake: epoch.totalStake.toString(),
  }
}

function describeStake({ pools }: StakeSnapshot<PoolRecord>): object[] {
  return [...pools.values()].sort(byRank).map(({ poolId, stake, key }) => ({
    poolId,
    stake: stake.toString(),
    votingKey: key ? bytesToHex(key.publicKey) : null,
    registeredEpoch: key?.registeredEpoch ?? null,
  }))
}

/** The pools that serve an epoch from the ledger's on, as far as its chain has decided. */
export function describePools({ registry }: Ledger, params: unknown): object {
  const schema = settingsObject({ epoch: v.optional(wholeNumber(registry.epoch), registry.epoch) })
  const { epoch } = parseSettings(schema, params ?? {}, 'bad-params')
  return { epoch, pools: describeStake(advanceRegistry(registry, epoch).active) }
}
