import { bytesToHex } from '@noble/hashes/utils.js'
import type { ConsensusEngine, EngineFactory } from '@quorate/engine-api'
import type { Genesis } from '../chain/genesis.js'
import { maxRoster } from '../committee.js'
import { type CryptoOptions, selectBackend, signingKey } from '../crypto/ed25519.js'
import { validatorId } from '../crypto/hash.js'
import { readSeed } from '../keys/vault.js'
import { AdmissionReplica } from '../replica/replica.js'
import { createDevnet } from './devnet.js'
import { applyBlock, genesisEntry, restoreEntry, snapshotEntry } from './entries.js'
import { decodeMessage, describeMessage } from './messages.js'
import { parseCommand, query } from './methods.js'
import { screenNote } from './screen.js'
import { genesisOfSettings, seedOfKeys } from './settings.js'
import type { AdmissionTypes } from './types.js'
import { createVerifier } from './verifier.js'

function createEngine(genesis: Genesis, choice?: CryptoOptions): ConsensusEngine<AdmissionTypes> {
  const options = { crypto: selectBackend(choice).crypto }
  const first = genesisEntry(genesis)
  const verifyOne = createVerifier(options)
  return {
    genesis: first,
    crypto: options.crypto,
    blockMs: genesis.blockMs,
    settlementWeight: 1n,
    decode: decodeMessage,
    apply: applyBlock,
    screen: (note, chain, nowMs) => screenNote(note, chain.head, nowMs),
    verify: (checks) => checks.map(verifyOne),
    breakTie: () => false,
    snapshot: snapshotEntry,
    restore: (snapshot) => restoreEntry(snapshot, first),
    identify: (keys) => validatorId(signingKey(seedOfKeys(keys), options).publicKey),
    start: (start) =>
      new AdmissionReplica(start, start.keys && signingKey(seedOfKeys(start.keys), options), options),
    parseCommand,
    query,
    describe: describeMessage,
  }
}

/** Weighted Tendermint, on a roster that changes by the approval of more than two thirds of the voting power. */
export const admission: EngineFactory<AdmissionTypes> = {
  name: 'admission',
  traits: { finality: true, maxValidators: maxRoster, tolerates: [1, 3] },
  keyFile: {
    extension: 'seed',
    write: seedOfKeys,
    read: async (file, password) => ({
      seed: bytesToHex(await readSeed(file, password, { purpose: 'consensus' })),
    }),
  },
  create: async (config, options) => createEngine(genesisOfSettings(config), options),
  devnet: async (options) => createDevnet(options),
}
