import type { ConsensusEngine, Entry } from '@quorate/engine-api'
import { accept, type Crypto, fromId, type Id, invalid } from '@quorate/engine-api/basics'
import { SettingsError } from '@quorate/engine-api/settings'
import { decodeBlock, noPayload } from '../block/block.js'
import { type Backend, loadBackend } from '../crypto/backend.js'
import { encodeHeader, zeroAddress } from '../header/header.js'
import { createSealer, decodeHeader } from '../header/seal.js'
import { type CliqueConfig, resolveConfig } from '../rules/config.js'
import { chooseHead } from '../rules/fork-choice.js'
import { inTurnDifficulty } from '../rules/format.js'
import { genesisFields } from '../rules/sealing.js'
import { signerLimit } from '../rules/snapshot.js'
import { applyHeader, startAt } from '../rules/verify.js'
import { parseCommand, Queries } from './methods.js'
import { CliqueReplica } from './replica.js'
import { readSettings, type Settings } from './settings.js'
import { restoreEntry, storeSnapshot } from './stored-entry.js'
import { type CliqueTypes, commonHeader, toEntry } from './types.js'

/** What the host chooses, and a network file cannot. */
export interface CliqueEngineOptions {
  readonly crypto?: Crypto
  /** For audits and light clients: bodies are not needed or read, and every payload is empty. Never for a node. */
  readonly headersOnly?: boolean
}

function firstEntry(backend: Backend, config: CliqueConfig, settings: Settings): Entry<CliqueTypes> {
  const { checkpoint, signers = [], timestamp, gasLimit } = settings
  const bytes = checkpoint
    ? fromId(checkpoint as Id)
    : encodeHeader(
        genesisFields(config, {
          signers,
          timestamp,
          gasLimit: gasLimit === undefined ? undefined : BigInt(gasLimit),
        }),
      )
  const header = decodeHeader(backend, bytes)
  const snapshot = header.ok ? startAt(config, header.value) : header
  if (!snapshot.ok) throw new SettingsError(snapshot.code, ['checkpoint'], snapshot.detail)
  return toEntry({ header: snapshot.value.header, payload: noPayload }, snapshot.value)
}

export async function createEngine(
  json: unknown,
  options: CliqueEngineOptions = {},
): Promise<ConsensusEngine<CliqueTypes>> {
  const settings = readSettings(json)
  const config = resolveConfig(settings)
  const backend = await loadBackend(options.crypto)
  const genesis = firstEntry(backend, config, settings)
  const { chainId, outOfTurnDelayMs, paceMs, ties } = settings
  const network = { backend, config, genesis, chainId, outOfTurnDelayMs, paceMs }
  const queries = new Queries(network)
  return {
    genesis,
    crypto: backend.name,
    blockMs: Math.max(config.period * 1000, paceMs ?? 0) || outOfTurnDelayMs,
    // By then a majority of the signers has built on the block.
    settlementWeight: inTurnDifficulty * BigInt(signerLimit(genesis.state.signers)),
    decode(bytes) {
      const block = decodeBlock(backend, bytes, options.headersOnly === true)
      return block.ok
        ? accept({ kind: 'block', header: commonHeader(block.value.header), block: block.value })
        : block
    },
    apply(parent, block) {
      const snapshot = applyHeader(config, parent.state, block.header)
      return snapshot.ok ? accept(toEntry(block, snapshot.value)) : snapshot
    },
    screen: () => invalid('unexpected-note', 'Clique has no messages but blocks'),
    // A seal is checked by recovering its signer in `decode`, so no check is Clique's.
    verify: (checks) => checks.map(() => false),
    // Departure: EIP-225 leaves ties open, and keeping the first head seen can deadlock a network.
    breakTie: (candidate, head) =>
      ties === 'eip-3436' && chooseHead(head.state, candidate.state).head !== head.state,
    snapshot: ({ state }) => storeSnapshot(state),
    restore: (bytes) => restoreEntry(backend, bytes),
    identify: (keys) => createSealer(backend, keys?.secretKey).address,
    start: (start) => new CliqueReplica(network, start),
    parseCommand,
    query: (method, params, chain) => queries.answer(method, params, chain),
    describe(wire) {
      if (wire.kind !== 'block') return { kind: wire.kind, fields: {} }
      const { hash, sealer, fields } = wire.block.header
      const authorize = fields.nonce[0] !== 0
      const vote = (authorize || fields.miner !== zeroAddress) && {
        vote: { address: fields.miner, authorize },
      }
      const transactions = wire.block.payload.transactions.length
      return {
        kind: 'block',
        fields: {
          number: fields.number,
          hash,
          sealer: sealer ?? null,
          difficulty: String(fields.difficulty),
          transactions,
          ...vote,
        },
      }
    },
  }
}
