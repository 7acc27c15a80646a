import type { DevnetOptions } from '@quorate/engine-api'
import {
  type DevnetBase,
  type Network,
  type PraosFactory,
  type Protocol,
  praosFactory,
  type Rules,
} from '@quorate/praos'
import { maxSeats } from '../committee.js'
import { rulesOf } from '../profile.js'
import { decodeExtension, decodeVoteNote, type LeiosParts } from './messages.js'
import { type LeiosSettings, leiosSettings } from './settings.js'
import { Terms } from './terms.js'
import { applyExtension, voteScreen } from './validity.js'
import { describeCommittee, describeExtension, describeVote } from './views.js'
import { LeiosVoter } from './voter.js'

export type { LeiosParts } from './messages.js'

/** About how long a header takes to be made, stored, sent and verified, however fast blocks come. */
const headerTripMs = { simulated: 10, real: 50 }

/** The Leios testnet's parameters. Its periods of 1, 4 and 7 s go with a block every 20 s, and scale with it. */
function devnet(
  { slotMs, slotsPerBlock }: DevnetBase,
  options: DevnetOptions,
): { settings: object; remarks: string[] } {
  const headerMs = Math.max(1, Math.floor((slotMs * slotsPerBlock) / 20))
  const settings = {
    headerMs,
    voteMs: 4 * headerMs,
    diffusionMs: 7 * headerMs,
    committeeSize: options.committeeSize ?? 900,
    quorum: '3/4',
    maxEndorserBlockBytes: 1_000_000,
  }
  const tripMs = options.publicSeed ? headerTripMs.simulated : headerTripMs.real
  const hurried = headerMs < tripMs && options.settings?.headerMs === undefined
  const remark = `Pools vote only for a header that comes within ${headerMs} ms, so few endorser blocks or none will be certified. Use a block time of at least ${20 * tripMs} ms.`
  return { settings, remarks: hurried ? [remark] : [] }
}

function rules(network: Network<LeiosSettings>): Rules<LeiosParts> {
  const terms = new Terms(network)
  return {
    // All that a block leaves for its child is its announcement, which is in the block itself.
    genesisState: null,
    encodeState: () => new Uint8Array(),
    decodeState: (bytes) => (bytes.length === 0 ? null : undefined),
    decodeExtension,
    decodeNote: decodeVoteNote,
    apply: (parent, block, epoch) => applyExtension(terms, parent, block, epoch),
    screen: voteScreen(terms),
    describeExtension,
    describeNote: describeVote,
    queries: {
      leios_committee: (_params, { head: { state } }) => ({
        epoch: state.epoch.number,
        ...describeCommittee(terms.committee(state.epoch)),
      }),
    },
    start: (options) => new LeiosVoter(terms, options),
  }
}

const protocol: Protocol<LeiosParts> = {
  name: 'leios',
  traits: { finality: false, maxValidators: maxSeats, tolerates: [1, 2] },
  settings: leiosSettings,
  possessionTag: ({ profile }) => rulesOf(profile).proofTag,
  devnet,
  rules,
}

/** Linear Leios (CIP-164) on the Praos model chain. Its votes and certificates are Cardano's; its blocks are not. */
export const leios: PraosFactory<LeiosParts> = praosFactory(protocol)
