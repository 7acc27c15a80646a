import { hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { digestId, fromId } from '@quorate/engine-api/basics'
import { SettingsError } from '@quorate/engine-api/settings'
import { type Bls, possessionCheck } from '../bls/index.js'
import { openRegistry, type PoolId, takeSnapshot } from '../stake/index.js'
import { poolIdOf } from '../wire/change.js'
import type { Epoch, PoolRecord } from './epoch.js'
import { Lottery } from './lottery.js'
import type { PraosSettings } from './settings.js'
import { Calendar, type Ledger, nonceFreezeSlots } from './state.js'

/** The domain tag of each thing that a pool key signs. */
export const tags = {
  draw: 'QUORATE_PRAOS_V1_DRAW_BLS12381G1_XMD:SHA-256_SSWU_RO_',
  block: 'QUORATE_PRAOS_V1_BLOCK_BLS12381G1_XMD:SHA-256_SSWU_RO_',
  change: 'QUORATE_PRAOS_V1_CHANGE_BLS12381G1_XMD:SHA-256_SSWU_RO_',
} as const

/** Everything that follows from a network's settings. Its methods need no `this`. */
export interface Network<S extends object = object> {
  readonly settings: PraosSettings & S
  /** The hash of the engine's name and settings, 32 bytes. */
  readonly id: Uint8Array
  readonly bls: Bls
  /** The domain tag of voting keys' proofs of possession. */
  readonly possessionTag: string
  readonly genesisEpoch: Epoch
  /** Blocks in this many last slots of an epoch have no say in the next one's nonce. */
  readonly nonceFreezeSlots: number
  readonly lottery: Lottery
  /** Negative before genesis, which is slot 0. */
  slotAt(timeMs: number): number
  /** When a slot begins. */
  timeOf(slot: number): number
  epochOf(slot: number): number
  /** The epoch of any later slot if no block comes between, or of one as far back as the previous epoch. */
  epochAt(ledger: Ledger, slot: number): Epoch | undefined
  /** The ledger as a block in a later slot finds it. */
  tick(ledger: Ledger, slot: number): Ledger
}

function refuse(path: readonly (string | number)[], reason: string): never {
  throw new SettingsError('bad-settings', ['pools', ...path], reason)
}

function readPools(settings: PraosSettings): PoolRecord[] {
  const seen = new Set<PoolId>()
  if (!settings.pools.some(({ stake }) => stake > 0n)) refuse([], 'expected some pool to have stake')
  return settings.pools.map(({ stake, votingKey, ...pool }, index) => {
    const poolKey = hexToBytes(pool.poolKey)
    const poolId = poolIdOf(poolKey)
    if (seen.has(poolId)) refuse([index, 'poolKey'], 'belongs to an earlier pool too')
    seen.add(poolId)
    const key = votingKey && {
      publicKey: hexToBytes(votingKey.publicKey),
      proof: hexToBytes(votingKey.proof),
      registeredEpoch: 0,
    }
    return { poolId, poolKey, stake, key, sequences: { key: 0, stake: 0 } }
  })
}

/** Checks every key of genesis, with the proofs in one batch, so that nothing later has to. */
export function checkGenesisKeys({ bls, genesisEpoch, possessionTag }: Network): void {
  const pools = [...genesisEpoch.pools.values()]
  const bad = pools.findIndex(({ poolKey }) => !bls.isKey(poolKey))
  if (bad >= 0) refuse([bad, 'poolKey'], 'is not a BLS12-381 public key')
  const keyed = pools.flatMap(({ key }, index) => (key ? [{ key, index }] : []))
  const answers = bls.verify(keyed.map(({ key }) => possessionCheck(key.publicKey, key.proof, possessionTag)))
  const unproved = keyed[answers.indexOf(false)]
  if (unproved) {
    refuse([unproved.index, 'votingKey'], `the proof of possession does not verify under ${possessionTag}`)
  }
}

/** The ledger before any block. */
export function genesisLedger({ id, genesisEpoch: epoch }: Network): Ledger {
  const nonce = digestId(id)
  return { slot: 0, epoch, registry: openRegistry(0, epoch), evolvingNonce: nonce, candidateNonce: nonce }
}

/** Throws a `SettingsError` if the pools repeat or have no stake. Their keys are not checked here. */
export function describeNetwork<S extends object>(
  name: string,
  settings: PraosSettings & S,
  bls: Bls,
  possessionTag: string,
): Network<S> {
  const { startMs, slotMs, epochSlots } = settings
  // Parsing puts keys in the schema's order and values in one spelling, so equal settings give one text.
  const text = JSON.stringify([name, settings], (_key, value: unknown) =>
    typeof value === 'bigint' ? value.toString() : value,
  )
  const id = fromId(digestId(utf8ToBytes(text)))
  const calendar = new Calendar(epochSlots)
  return {
    settings,
    id,
    bls,
    possessionTag,
    genesisEpoch: { ...takeSnapshot(readPools(settings)), number: 0, firstSlot: 0, nonce: id },
    nonceFreezeSlots: nonceFreezeSlots(epochSlots),
    lottery: new Lottery(settings),
    slotAt: (timeMs) => Math.floor((timeMs - startMs) / slotMs),
    timeOf: (slot) => startMs + slot * slotMs,
    epochOf: (slot) => calendar.epochOf(slot),
    epochAt: (ledger, slot) => calendar.epochAt(ledger, slot),
    tick: (ledger, slot) => calendar.tick(ledger, slot),
  }
}
