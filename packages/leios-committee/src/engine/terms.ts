import { oncePer } from '@quorate/engine-api/basics'
import { type Epoch, type Network, parametersIn } from '@quorate/praos'
import { type Candidate, type Committee, seatCommittee } from '../committee.js'
import { certificateGapSlots, maxKeyAgeEpochs } from '../parameters.js'
import type { LeiosEntry } from './messages.js'
import type { LeiosSettings, Parameters } from './settings.js'

/** The moments of the election that an announcing block opens (CIP-164, steps 3 to 5). */
export interface Timetable {
  /** The last moment at which the header is in time: L_hdr into its slot. */
  readonly headerDueMs: number
  /** 3 L_hdr, by when any equivocation has been seen. */
  readonly opensMs: number
  /** 3 L_hdr + L_vote, the first moment that is too late to vote. */
  readonly closesMs: number
  /** The first slot that may hold the certificate. Votes are counted until it begins. */
  readonly certifySlot: number
  readonly endsMs: number
}

/** What governs elections. Everything about one is decided by the epoch of its announcing block. */
export class Terms {
  readonly network: Network<LeiosSettings>
  readonly maxKeyAgeEpochs: number
  readonly parameters: (epoch: Epoch) => Parameters
  readonly committee: (epoch: Epoch) => Committee

  constructor(network: Network<LeiosSettings>) {
    const { settings } = network
    this.network = network
    this.maxKeyAgeEpochs = maxKeyAgeEpochs({ ...settings, epochLength: settings.epochSlots })
    this.parameters = oncePer(({ number }) => parametersIn(number, settings, settings.updates))
    this.committee = oncePer((epoch) => this.#seat(epoch))
  }

  timetable({ header: { timeMs }, state }: LeiosEntry): Timetable {
    const timing = this.parameters(state.epoch)
    const opensMs = timeMs + 3 * timing.headerMs
    const certifySlot = state.slot + certificateGapSlots(timing, this.network.settings.slotMs)
    return {
      headerDueMs: timeMs + timing.headerMs,
      opensMs,
      closesMs: opensMs + timing.voteMs,
      certifySlot,
      endsMs: this.network.timeOf(certifySlot),
    }
  }

  #seat(epoch: Epoch): Committee {
    const { committeeSize, quorum } = this.parameters(epoch)
    // The base admits a key only with a valid proof, so none is checked again.
    const candidates = [...epoch.pools.values()].map(
      ({ poolId, stake, key }): Candidate => ({ poolId, stake, key, proof: key ? 'valid' : 'none' }),
    )
    return seatCommittee(candidates, {
      size: committeeSize,
      quorum,
      epoch: epoch.number,
      maxKeyAgeEpochs: this.maxKeyAgeEpochs,
      profile: this.network.settings.profile,
    })
  }
}
