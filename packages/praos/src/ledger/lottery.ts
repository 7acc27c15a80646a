// Departure: the VRF is a hashed BLS signature, where Cardano has ECVRF. A key has exactly one signature of a
// message, so a pool can neither choose its draw nor be told it by anyone else.
import { concatBytes } from '@noble/hashes/utils.js'
import { digestId, encodeUint64, type Id, oncePer } from '@quorate/engine-api/basics'
import { type Fraction, floorPower, fraction, subtractFractions } from '../exact/index.js'
import type { PoolId } from '../stake/index.js'
import type { Epoch } from './epoch.js'
import type { PraosSettings } from './settings.js'

const valueBits = 256
const leaderLabel = Uint8Array.of(0x4c)
const nonceLabel = Uint8Array.of(0x4e)

/**
 * A pool with `share` of the stake leads a slot when its 256-bit value is below this, which is exactly when
 * value / 2^256 < 1 - (1 - f)^share. Departure: Cardano compares in fixed point.
 */
export function leaderThreshold(activeSlotCoefficient: Fraction, share: Fraction): bigint {
  if (share.numerator === 0n) return 0n
  const idle = subtractFractions(fraction(1n), activeSlotCoefficient)
  return (1n << BigInt(valueBits)) - floorPower(idle, share, valueBits)
}

/** A block's part of the evolving nonce. It also breaks ties, being independent of the leader value. */
export function nonceShare(proof: Uint8Array, slot: number): Id {
  return digestId(concatBytes(nonceLabel, proof, encodeUint64(slot)))
}

/** The private leader lottery. One signature, a draw, decides `slotsPerDraw` slots, each independently. */
export class Lottery {
  readonly #settings: PraosSettings
  readonly #thresholds = oncePer((_epoch: Epoch) => new Map<PoolId, bigint>())

  constructor(settings: PraosSettings) {
    this.#settings = settings
  }

  /** The slots that share a draw with `slot`: from `first` up to but not including `end`. */
  span(epoch: Epoch, slot: number): { first: number; end: number } {
    const { slotsPerDraw, epochSlots } = this.#settings
    const first = slot - ((slot - epoch.firstSlot) % slotsPerDraw)
    return { first, end: Math.min(first + slotsPerDraw, epoch.firstSlot + epochSlots) }
  }

  /** What a pool signs to draw. The nonce descends from the network's id. */
  message(epoch: Epoch, slot: number): Uint8Array {
    return concatBytes(encodeUint64(this.span(epoch, slot).first), epoch.nonce)
  }

  wins(epoch: Epoch, poolId: PoolId, slot: number, proof: Uint8Array): boolean {
    const value = BigInt(digestId(concatBytes(leaderLabel, proof, encodeUint64(slot))))
    return value < this.#threshold(epoch, poolId)
  }

  #threshold(epoch: Epoch, poolId: PoolId): bigint {
    const thresholds = this.#thresholds(epoch)
    let threshold = thresholds.get(poolId)
    if (threshold === undefined) {
      const share = fraction(epoch.pools.get(poolId)?.stake ?? 0n, epoch.totalStake)
      threshold = leaderThreshold(this.#settings.activeSlotCoefficient, share)
      thresholds.set(poolId, threshold)
    }
    return threshold
  }
}
