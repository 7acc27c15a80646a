import { accept, decodeUint64, encodeUint64 } from '@quorate/engine-api/basics'
import { type Network, type PraosFactory, praosFactory, type Rules } from '@quorate/praos'
import { splitCommittee } from '../sortition/split.js'
import { devnet } from './devnet.js'
import { Judge } from './judge.js'
import { decodeCertificateNote, decodeNote, type PerasParts } from './notes.js'
import { PerasReplica } from './replica.js'
import { Rounds } from './rounds.js'
import { checkQuorum } from './safety.js'
import { checkPeriods, type PerasSettings, settingsSchema } from './settings.js'
import { describeCommittee, describeNote } from './views.js'

function rules(network: Network<PerasSettings>): Rules<PerasParts> {
  checkPeriods(network)
  checkQuorum(
    splitCommittee([...network.genesisEpoch.pools.values()], network.settings.committeeSize),
    network.settings,
  )
  const rounds = new Rounds(network)
  const judge = new Judge(rounds)
  return {
    genesisState: { recordedRound: 0 },
    decodeExtension: (bytes) => (bytes.length === 0 ? accept(null) : decodeCertificateNote(bytes)),
    apply(parent, { slot, extension }) {
      if (!extension) return accept({ state: parent.state.overlay })
      const verdict = judge.recording(parent, slot, extension)
      return verdict.ok ? accept({ state: { recordedRound: extension.round } }, verdict.unverified) : verdict
    },
    decodeNote,
    screen: (note, chain, nowMs) => judge.screen(note, chain, nowMs),
    encodeState: ({ recordedRound }) => encodeUint64(recordedRound),
    decodeState(bytes) {
      const round = decodeUint64(bytes)
      return round === undefined ? undefined : { recordedRound: Number(round) }
    },
    describeExtension: (extension) => ({ certificate: extension && describeNote(extension) }),
    describeNote,
    queries: {
      sortition_committee: (_params, { head: { state } }) =>
        describeCommittee(state.epoch, rounds.committeeOf(state.epoch)),
    },
    start: (options) => new PerasReplica(rounds, judge, options),
  }
}

/** Peras (CIP-140) on Fait Accompli committees: each round's certificate boosts a block of a Praos chain. */
export const faSortition: PraosFactory<PerasParts> = praosFactory<PerasParts>({
  name: 'fa-sortition',
  traits: { finality: false, tolerates: [1, 4] },
  settings: settingsSchema,
  devnet,
  rules,
})
