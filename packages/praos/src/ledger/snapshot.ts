import { fromId, oncePer, toId, type Verdict } from '@quorate/engine-api/basics'
import { keyBytes, signatureBytes } from '../bls/index.js'
import { type CborReader, decodeCbor, encodeCbor } from '../cbor/index.js'
import { amendRegistry, openRegistry, type StakeSnapshot, totalStake } from '../stake/index.js'
import { mergeLayers } from '../stake/registry.js'
import { poolIdOf } from '../wire/change.js'
import type { Epoch, PoolRecord } from './epoch.js'
import type { Network } from './network.js'
import { maxPools } from './settings.js'
import type { Ledger } from './state.js'

type Pools = StakeSnapshot<PoolRecord>['pools']

const maxPoolBytes = 512

/** Pools change once an epoch at most, and a ledger may be stored at every block. */
const encodePools = oncePer(
  (pools: Pools): Uint8Array =>
    encodeCbor(
      [...pools.values()].map(({ poolKey, stake, sequences, key }) => [
        poolKey,
        stake,
        sequences.key,
        sequences.stake,
        key ? [key.publicKey, key.proof, key.registeredEpoch ?? 0] : null,
      ]),
    ),
)

function readPool(cbor: CborReader): PoolRecord {
  const poolKey = cbor.bytes(keyBytes)
  const readKey = (): PoolRecord['key'] => ({
    publicKey: cbor.bytes(keyBytes),
    proof: cbor.bytes(signatureBytes),
    registeredEpoch: cbor.uint(),
  })
  return {
    poolId: poolIdOf(poolKey),
    poolKey,
    stake: cbor.bigUint(),
    sequences: { key: cbor.uint(), stake: cbor.uint() },
    key: cbor.nullable(() => cbor.array(readKey)) ?? undefined,
  }
}

function readPools(outer: CborReader): PoolRecord[] {
  const pools = decodeCbor(outer.bytesUpTo(maxPools * maxPoolBytes), 'bad-snapshot', (cbor) =>
    cbor.list(maxPools, () => cbor.array(() => readPool(cbor))),
  )
  return pools.ok ? pools.value : outer.fail('a list of pools')
}

function readStake(cbor: CborReader): StakeSnapshot<PoolRecord> {
  const pools = readPools(cbor)
  const stake = { pools: new Map(pools.map((pool) => [pool.poolId, pool])), totalStake: totalStake(pools) }
  return stake.totalStake > 0n ? stake : cbor.fail('pools with stake')
}

/** Pools that are the same as the current epoch's are written as null, and shared again when read. */
export function encodeLedger({ epoch, previousEpoch, registry, ...ledger }: Ledger): Uint8Array {
  const unlessActive = (pools: Pools): Uint8Array | null =>
    pools === epoch.pools ? null : encodePools(pools)
  return encodeCbor([
    fromId(ledger.evolvingNonce),
    fromId(ledger.candidateNonce),
    encodePools(epoch.pools),
    epoch.nonce,
    previousEpoch ? [unlessActive(previousEpoch.pools), previousEpoch.nonce] : null,
    unlessActive(registry.next.pools),
    encodePools(mergeLayers(registry.pending.layers)),
  ])
}

/** Reads the ledger after a block in `slot`. */
export function decodeLedger(network: Network, slot: number, bytes: Uint8Array): Verdict<Ledger> {
  const number = network.epochOf(slot)
  return decodeCbor(bytes, 'bad-snapshot', (cbor) =>
    cbor.array(() => {
      const evolvingNonce = toId(cbor.bytes(32))
      const candidateNonce = toId(cbor.bytes(32))
      const active = readStake(cbor)
      const stakeOrActive = (): StakeSnapshot<PoolRecord> => cbor.nullable(() => readStake(cbor)) ?? active
      const readEpoch = (stake: StakeSnapshot<PoolRecord>, number: number): Epoch => ({
        ...stake,
        number,
        firstSlot: number * network.settings.epochSlots,
        nonce: cbor.bytes(32),
      })
      const epoch = readEpoch(active, number)
      const previousEpoch = cbor.nullable(() => cbor.array(() => readEpoch(stakeOrActive(), number - 1)))
      const settled = openRegistry(number, active, stakeOrActive())
      const registry = amendRegistry(settled, readPools(cbor), (_draft, pool) => pool)
      return {
        slot,
        epoch,
        previousEpoch: previousEpoch ?? undefined,
        registry,
        evolvingNonce,
        candidateNonce,
      }
    }),
  )
}
