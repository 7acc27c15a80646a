import { keccak_256 } from '@noble/hashes/sha3.js'
import { encodeUint64, type Id, toId } from '@quorate/engine-api/basics'
import { ascending, listedSigners } from '../header/extra-data.js'
import { encodeHeader, type HeaderFields } from '../header/header.js'
import { type CliqueConfig, resolveConfig } from '../rules/config.js'
import { genesisFields } from '../rules/sealing.js'
import { type Account, readAlloc, stateRootOf } from './alloc.js'
import { checkGenesis, type Finding } from './check.js'
import { type Client, clientsOf, timingOf } from './clients.js'
import { Section } from './section.js'

/** A `genesis.json`, read. */
export interface Genesis {
  /** Whose keys were read for the period and the epoch. */
  readonly client: Client
  readonly chainId?: number
  /** What `loadRules` and `Auditor` take. */
  readonly rules: CliqueConfig
  readonly signers: readonly Id[]
  /** Mistakes that a client would take in silence, or fail on later. */
  readonly findings: readonly Finding[]
  /** Block 0. It needs the state trie, so it is worked out only when asked for. */
  header(): Promise<{ readonly bytes: Uint8Array; readonly hash: Id; readonly stateRoot: Id }>
}

/** What geth puts in place of a gas limit of 0. */
const fallbackGasLimit = 4_712_388n

function readRules(config: Section, clique: Section, client: Client): CliqueConfig {
  const transitions = client === 'besu' ? config.section('transitions')?.sections('clique') : undefined
  return resolveConfig({
    ...timingOf(clique, client),
    periodChanges: transitions?.flatMap((change) => {
      const period = change.count('blockperiodseconds')
      return period === undefined ? [] : [{ block: change.count('block') ?? change.missing('block'), period }]
    }),
    londonBlock: config.count('londonBlock') ?? 'never',
    shanghaiTime: config.count('shanghaiTime'),
    cancunTime: config.count('cancunTime'),
    terminalTotalDifficulty: config.quantity('terminalTotalDifficulty', 256),
  })
}

/** Every field but the state root. */
function readFields(file: Section, rules: CliqueConfig): HeaderFields {
  const blank = genesisFields(rules, { signers: [] })
  const idOr = (key: string, length: number, fallback: Id): Id => {
    const bytes = file.bytes(key, length)
    return bytes ? toId(bytes) : fallback
  }
  return {
    ...blank,
    parentHash: idOr('parentHash', 32, blank.parentHash),
    miner: idOr('coinbase', 20, blank.miner),
    difficulty: file.quantity('difficulty', 256) ?? file.missing('difficulty'),
    number: file.count('number') ?? 0,
    gasLimit: (file.quantity('gasLimit') ?? file.missing('gasLimit')) || fallbackGasLimit,
    gasUsed: file.quantity('gasUsed') ?? 0n,
    timestamp: file.quantity('timestamp') ?? 0n,
    extraData: file.bytes('extraData') ?? new Uint8Array(),
    mixHash: file.bytes('mixHash', 32) ?? blank.mixHash,
    nonce: encodeUint64(file.quantity('nonce') ?? 0n),
    baseFeePerGas: blank.baseFeePerGas && (file.quantity('baseFeePerGas', 256) ?? blank.baseFeePerGas),
  }
}

/**
 * Reads the parsed JSON of a geth or Besu genesis, as `client` would or else as the client whose keys it
 * has. Throws `bad-genesis`, naming the key, if it cannot be read at all.
 */
export function readGenesis(json: unknown, client?: Client): Genesis {
  const file = new Section('', json)
  const config = file.section('config') ?? file.missing('config')
  const clique = config.section('clique')
  if (!clique) throw config.fault('clique', 'is missing, so this is not the genesis of a Clique chain')
  const reader = client ?? clientsOf(clique)[0] ?? 'geth'
  const rules = readRules(config, clique, reader)
  const fields = readFields(file, rules)
  const alloc = file.section('alloc')
  const accounts: Account[] = alloc ? readAlloc(alloc) : []
  return {
    client: reader,
    chainId: config.count('chainId'),
    rules,
    signers: ascending(listedSigners(fields.extraData)),
    findings: checkGenesis({ client: reader, file, config, clique, rules, fields }),
    async header() {
      const stateRoot = await stateRootOf(accounts)
      const bytes = encodeHeader({ ...fields, stateRoot })
      return { bytes, hash: toId(keccak_256(bytes)), stateRoot: toId(stateRoot) }
    },
  }
}
