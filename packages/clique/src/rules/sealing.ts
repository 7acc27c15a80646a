import type { Id } from '@quorate/engine-api/basics'
import { ascending, buildExtraData, toAddress } from '../header/extra-data.js'
import { emptyTrieRoot, emptyUnclesHash, type HeaderFields, zeroAddress } from '../header/header.js'
import { type CliqueConfig, isCheckpoint, isLondon, periodAt } from './config.js'
import { inheritedGasLimit, initialBaseFee, nextBaseFee } from './gas.js'
import { nextDifficulty, type Snapshot } from './snapshot.js'

/** A vote to add a signer, or to drop one. */
export interface Proposal {
  readonly address: string
  readonly authorize: boolean
}

/** The fields of a header that come from running its transactions. */
export type Execution = Pick<HeaderFields, 'stateRoot' | 'receiptsRoot' | 'logsBloom' | 'gasUsed'>

/** What a sealer chooses. The defaults make an empty block with no vote, at the earliest legal time. */
export interface SealOptions
  extends Partial<Execution>,
    Partial<Pick<HeaderFields, 'transactionsRoot' | 'gasLimit'>> {
  /** The header is dated now, unless that is too early. */
  readonly nowMs?: number
  /** Left out on a checkpoint, which carries no vote. */
  readonly vote?: Proposal
  /** At most 32 bytes. */
  readonly vanity?: Uint8Array
}

/** What a new chain starts from. */
export interface GenesisOptions {
  readonly signers: readonly string[]
  /** In seconds: 0 by default. */
  readonly timestamp?: number
  /** 30,000,000 by default. */
  readonly gasLimit?: bigint
  /** 10^9 by default if `londonBlock` is 0. */
  readonly baseFeePerGas?: bigint
  readonly vanity?: Uint8Array
}

const defaultGasLimit = 30_000_000n

const emptyBlock = {
  sha3Uncles: emptyUnclesHash,
  miner: zeroAddress,
  transactionsRoot: emptyTrieRoot,
  receiptsRoot: emptyTrieRoot,
  logsBloom: new Uint8Array(256),
  gasUsed: 0n,
  mixHash: new Uint8Array(32),
  nonce: new Uint8Array(8),
}
const authorizeNonce = new Uint8Array(8).fill(0xff)

/** Block 0 of a chain with no accounts. */
export function genesisFields(config: CliqueConfig, options: GenesisOptions): HeaderFields {
  return {
    ...emptyBlock,
    parentHash: `0x${'00'.repeat(32)}`,
    stateRoot: emptyTrieRoot,
    difficulty: 1n,
    number: 0,
    gasLimit: options.gasLimit ?? defaultGasLimit,
    timestamp: BigInt(options.timestamp ?? 0),
    extraData: buildExtraData(ascending(options.signers.map(toAddress)), options.vanity),
    baseFeePerGas: options.baseFeePerGas ?? (config.londonBlock === 0 ? initialBaseFee : undefined),
  }
}

/** The timestamp of a block on `parent`: the later of one period on and now. */
export function nextTimestamp(config: CliqueConfig, { header }: Snapshot, nowMs: number): bigint {
  const earliest = header.fields.timestamp + BigInt(periodAt(config, header.fields.number + 1))
  const now = BigInt(Math.floor(nowMs / 1000))
  return now > earliest ? now : earliest
}

/** The header that `sealer` would put on `parent`, with a seal of zeros. */
export function nextFields(
  config: CliqueConfig,
  parent: Snapshot,
  sealer: Id,
  options: SealOptions,
): HeaderFields {
  const previous = parent.header.fields
  const number = previous.number + 1
  const checkpoint = isCheckpoint(config, number)
  const london = isLondon(config, number, previous.baseFeePerGas !== undefined)
  const vote = checkpoint ? undefined : options.vote
  return {
    parentHash: parent.header.hash,
    sha3Uncles: emptyBlock.sha3Uncles,
    miner: vote ? toAddress(vote.address) : emptyBlock.miner,
    // With no block reward, an empty block leaves the state as it was.
    stateRoot: options.stateRoot ?? previous.stateRoot,
    transactionsRoot: options.transactionsRoot ?? emptyBlock.transactionsRoot,
    receiptsRoot: options.receiptsRoot ?? emptyBlock.receiptsRoot,
    logsBloom: options.logsBloom ?? emptyBlock.logsBloom,
    difficulty: nextDifficulty(parent, sealer),
    number,
    gasLimit: options.gasLimit ?? inheritedGasLimit(previous, london),
    gasUsed: options.gasUsed ?? emptyBlock.gasUsed,
    timestamp: nextTimestamp(config, parent, options.nowMs ?? 0),
    extraData: buildExtraData(checkpoint ? parent.signers : [], options.vanity),
    mixHash: emptyBlock.mixHash,
    nonce: vote?.authorize ? authorizeNonce : emptyBlock.nonce,
    baseFeePerGas: london ? nextBaseFee(previous) : undefined,
  }
}
