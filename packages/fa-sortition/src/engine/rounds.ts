import { oncePer } from '@quorate/engine-api/basics'
import type { Epoch, Ledger, Network } from '@quorate/praos'
import { Committee } from '../voting/committee.js'
import { isSafe, sizeForAll } from './safety.js'
import type { PerasSettings } from './settings.js'

/** A network's voting rounds and their committees. Round 0 begins at genesis and counts as certified. */
export class Rounds {
  readonly network: Network<PerasSettings>
  readonly settings: PerasSettings
  /** An epoch's committee. */
  readonly committeeOf: (epoch: Epoch) => Committee

  constructor(network: Network<PerasSettings>) {
    this.network = network
    this.settings = network.settings
    this.committeeOf = oncePer((epoch) => this.#select(epoch))
  }

  firstSlotOf(round: number): number {
    return round * this.settings.roundSlots
  }

  ofSlot(slot: number): number {
    return Math.floor(slot / this.settings.roundSlots)
  }

  /** Negative before genesis. */
  at(timeMs: number): number {
    return this.ofSlot(this.network.slotAt(timeMs))
  }

  startMsOf(round: number): number {
    return this.network.timeOf(this.firstSlotOf(round))
  }

  /** The epoch of a round as a chain's state has it: any later round, or one as far back as the previous epoch. */
  epochOf(round: number, state: Ledger): Epoch | undefined {
    return this.network.epochAt(state, this.firstSlotOf(round))
  }

  /**
   * Departure: stake moves after the settings are checked. In an epoch whose lottery would make the quorum unsafe,
   * every pool is seated instead, which is safe whenever the settings were.
   */
  #select({ pools: records, nonce }: Epoch): Committee {
    const { committeeSize: size, quorum } = this.settings
    const pools = [...records.values()].map(({ poolId, stake, key }) => ({
      poolId,
      stake,
      provenKey: key?.publicKey,
    }))
    const options = { pools, size, quorum, network: this.network.id, nonce }
    const committee = new Committee(options)
    if (isSafe(committee.split, this.settings)) return committee
    return new Committee({ ...options, size: sizeForAll(committee.split.pools) })
  }
}
