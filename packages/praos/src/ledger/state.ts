import { concatBytes } from '@noble/hashes/utils.js'
import { digestId, encodeUint64, fromId, type Id, oncePer, Recent } from '@quorate/engine-api/basics'
import { advanceRegistry, type Registry, type StakeSnapshot } from '../stake/index.js'
import type { Epoch, PoolRecord } from './epoch.js'

/** The base's state after a block. */
export interface Ledger {
  readonly slot: number
  readonly epoch: Epoch
  /** Missing in epoch 0. */
  readonly previousEpoch?: Epoch
  readonly registry: Registry<PoolRecord>
  /** Takes in every block's draw. */
  readonly evolvingNonce: Id
  /** Follows the evolving nonce until the epoch's freeze, and seeds the next epoch. */
  readonly candidateNonce: Id
}

/** Cardano's window of 4k/f slots, in an epoch of 10k/f. */
export function nonceFreezeSlots(epochSlots: number): number {
  return Math.ceil((2 * epochSlots) / 5)
}

/** Moves ledgers through time, and hands out one `Epoch` object to all that reach the same epoch. */
export class Calendar {
  readonly #epochSlots: number
  readonly #epochs = oncePer((_pools: StakeSnapshot<PoolRecord>) => new Recent<string, Epoch>(8))

  constructor(epochSlots: number) {
    this.#epochSlots = epochSlots
  }

  epochOf(slot: number): number {
    return Math.floor(slot / this.#epochSlots)
  }

  /** The epoch of `slot` if no block follows the ledger's. Nothing is kept from before the previous one. */
  epochAt(ledger: Ledger, slot: number): Epoch | undefined {
    const number = this.epochOf(slot)
    if (number === ledger.epoch.number) return ledger.epoch
    if (number > ledger.epoch.number) return this.#laterEpoch(ledger, number)
    return number === ledger.previousEpoch?.number ? ledger.previousEpoch : undefined
  }

  /** The ledger as a block in `slot` finds it. The cost does not depend on the gap. */
  tick(ledger: Ledger, slot: number): Ledger {
    const number = this.epochOf(slot)
    if (number <= ledger.epoch.number) return ledger
    return {
      ...ledger,
      epoch: this.#laterEpoch(ledger, number),
      previousEpoch: this.epochAt(ledger, slot - this.#epochSlots),
      registry: advanceRegistry(ledger.registry, number),
    }
  }

  #laterEpoch({ registry, candidateNonce }: Ledger, number: number): Epoch {
    const { active } = advanceRegistry(registry, number)
    return this.#epochs(active).remember(`${number}/${candidateNonce}`, () => ({
      ...active,
      number,
      firstSlot: number * this.#epochSlots,
      // Departure: Cardano mixes in an old block's hash. The number gives empty epochs nonces of their own.
      nonce: fromId(digestId(concatBytes(fromId(candidateNonce), encodeUint64(number)))),
    }))
  }
}
