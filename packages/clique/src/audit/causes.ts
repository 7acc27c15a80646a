// Why a header broke a rule, in the terms of what goes wrong on real networks.
import { type Id, present } from '@quorate/engine-api/basics'
import { listedSigners } from '../header/extra-data.js'
import { type HeaderFields, zeroAddress } from '../header/header.js'
import { headerToJson } from '../header/json.js'
import type { SealedHeader } from '../header/seal.js'
import { clientInVanity } from '../header/vanity.js'
import { type CliqueConfig, checkpointBefore, periodAt } from '../rules/config.js'
import {
  barringBlock,
  isSigner,
  nextDifficulty,
  nextInTurn,
  type Snapshot,
  signerLimit,
} from '../rules/snapshot.js'
import { showAddresses } from '../rules/verify.js'
import { countVotes } from '../rules/votes.js'
import type { SignerChange } from './activity.js'

/** A refused header in its setting. */
export interface Scene {
  readonly config: CliqueConfig
  readonly parent: Snapshot
  readonly header: SealedHeader
  /** On the way to `parent`, oldest first. */
  readonly changes: readonly SignerChange[]
  /** The header with other fields and the same seal. */
  altered(fields: Partial<HeaderFields>): SealedHeader
}

type Cause = (scene: Scene) => (string | false | undefined)[]

function describeChange({ number, address, added, votes }: SignerChange): string {
  const voters = votes.slice(0, 10).map(({ signer, block }) => `${signer} in block ${block}`)
  const more = votes.length > voters.length ? ` and ${votes.length - voters.length} more` : ''
  return `block ${number} ${added ? 'added' : 'dropped'} ${address}, on the votes of ${voters.join(', ')}${more}`
}

/** What an empty signer set means, and the way out. */
export function noSignersLeft(number: number): string {
  return number === 0
    ? 'The genesis lists no signer, so no block can follow.'
    : `Block ${number} removed the last signer, so no block can follow. Rewind to ${number - 1}.`
}

const recentlySigned: Cause = ({ config, parent, header }) => {
  const sealed = present(barringBlock(parent, present(header.sealer)))
  const checkpoint = checkpointBefore(config, parent.header.fields.number)
  return [
    `${header.sealer} sealed block ${sealed} and may not seal again before block ${sealed + signerLimit(parent.signers)}.`,
    sealed <= checkpoint &&
      `This block follows checkpoint ${checkpoint}, which fits the fault in geth 1.8.14 and 1.8.15: they forgot recent signers at every checkpoint.`,
  ]
}

const wrongDifficulty: Cause = ({ parent, header, changes }) => {
  const { signers } = parent
  const { number } = header.fields
  const sealer = present(header.sealer)
  const last = changes.at(-1)
  return [
    `The sorted signers are ${showAddresses(signers)}, and the sealer ${sealer} has index ${signers.indexOf(sealer)}.`,
    `${number} mod ${signers.length} is ${number % signers.length}, the turn of ${nextInTurn(parent)}, so the difficulty must be ${nextDifficulty(parent, sealer)}.`,
    last &&
      `The set last changed when ${describeChange(last)}. A client that tallied those differently has other turns.`,
  ]
}

const unauthorized: Cause = ({ parent, header, changes, altered }) => {
  if (parent.signers.length === 0) return [noSignersLeft(parent.header.fields.number)]
  const sealer = present(header.sealer)
  const legacy =
    header.fields.baseFeePerGas === undefined ? undefined : altered({ baseFeePerGas: undefined }).sealer
  if (legacy && isSigner(parent, legacy)) {
    return [
      `With baseFeePerGas left out of the seal hash, the seal gives the signer ${legacy}. From London on the seal must cover it.`,
    ]
  }
  const dropped = changes.findLast(({ address }) => address === sealer)
  const votes = countVotes(parent.votes, sealer)
  return [
    dropped && `It is no longer a signer: ${describeChange(dropped)}.`,
    votes > 0 && `It has ${votes} of the ${signerLimit(parent.signers)} votes that would add it.`,
    !dropped &&
      votes === 0 &&
      'Either an outsider sealed it, or a field was changed after sealing, which yields a random address.',
  ]
}

const tooSoon: Cause = ({ config, parent, header }) => {
  const gap = header.fields.timestamp - parent.header.fields.timestamp
  const period = periodAt(config, header.fields.number)
  if (gap < 0n) return [`The block is dated ${-gap} s before its parent.`]
  return [
    `Blocks are ${gap} s apart here, but the configuration asks for ${period} s. The genesis hash does not cover the period, so nodes with different periods connect and then disagree.`,
    period === 15 &&
      "15 s is Besu's default. Besu ignores `period` and `epoch`; set `blockperiodseconds` and `epochlength`.",
  ]
}

const signerList: Cause = ({ config, parent, header }) => {
  const listed = listedSigners(header.fields.extraData)
  const given = new Set(listed)
  const missing = parent.signers.filter((signer) => !given.has(signer))
  const extra = listed.filter((address) => !isSigner(parent, address))
  const misplaced = listed.filter((address, index) => index > 0 && address <= present(listed[index - 1]))
  return [
    missing.length > 0 && `Missing: ${showAddresses(missing)}.`,
    extra.length > 0 && `Extra: ${showAddresses(extra)}.`,
    misplaced.length > 0 && `Repeated or out of ascending order: ${showAddresses(misplaced)}.`,
    `The epoch in use is ${config.epoch}.${listed.length === 0 ? " A block that lists nobody suggests that the chain's own epoch is another." : ''}`,
  ]
}

const strayList: Cause = ({ config, header }) => [
  `The epoch in use is ${config.epoch}, so block ${header.fields.number} is no checkpoint. If it lists signers, the chain's own epoch divides ${header.fields.number}.`,
]

const rewrittenMiner =
  '`miner` holds the sealer, so the source rewrote it. In a Clique header it is the address voted on, or zero.'

const checkpointVote: Cause = ({ config, header, altered }) => [
  altered({ miner: zeroAddress }).sealer === header.fields.miner
    ? rewrittenMiner
    : `With the epoch in use, ${config.epoch}, this block is a checkpoint and may carry no vote.`,
]

const merged: Cause = ({ config: { terminalTotalDifficulty }, parent, header }) => [
  header.fields.difficulty === 0n &&
    (terminalTotalDifficulty === undefined
      ? 'Difficulty 0 marks proof of stake. If the chain merged here, give its terminalTotalDifficulty or stop before this block.'
      : `Difficulty 0 marks proof of stake, but the total difficulty is only ${parent.totalDifficulty} of ${terminalTotalDifficulty}. It counts from the audit's first block, so after a start at a checkpoint, stop before this block.`),
]

const notMerged: Cause = ({ parent }) => [
  `The configuration ends Clique at block ${parent.header.fields.number}, but this is no proof-of-stake block. If the chain did not merge there, correct or remove terminalTotalDifficulty.`,
]

const freeGas: Cause = ({ header }) => [
  header.fields.baseFeePerGas === 0n &&
    "A base fee of 0 fits Besu's `zeroBaseFee`, which geth does not have and this audit does not apply.",
]

const future: Cause = () => ["Either the sealer's clock is fast, or this computer's is slow."]

const missingParent: Cause = ({ parent, header }) => {
  const [last, number] = [parent.header.fields.number, header.fields.number]
  return [
    number > last + 1
      ? `The input lacks ${number === last + 2 ? `block ${last + 1}` : `blocks ${last + 1} to ${number - 1}`}.`
      : `Its parent ${header.fields.parentHash} is not in the input.`,
  ]
}

const causes: Readonly<Record<string, Cause>> = {
  'recently-signed': recentlySigned,
  'wrong-difficulty': wrongDifficulty,
  'unauthorized-signer': unauthorized,
  'invalid-timestamp': tooSoon,
  'checkpoint-signers-mismatch': signerList,
  'extra-signers': strayList,
  'checkpoint-beneficiary': checkpointVote,
  'checkpoint-vote': checkpointVote,
  'invalid-difficulty': merged,
  'past-merge': notMerged,
  'wrong-base-fee': freeGas,
  'future-block': future,
  'unknown-ancestor': missingParent,
}

/** Sentences on the likely cause of a refusal. */
export function explain(code: string, scene: Scene): string[] {
  const client = clientInVanity(scene.header.fields.extraData)
  return [...(causes[code]?.(scene) ?? []), client && `Its vanity names ${client}.`].filter(
    (line) => typeof line === 'string',
  )
}

/** Sentences on why a header's fields do not give the hash that its source stated. */
export function explainHash({ header, altered }: Pick<Scene, 'header' | 'altered'>, stated: Id): string[] {
  const plain = altered({ miner: zeroAddress })
  const { baseFeePerGas } = header.fields
  const fields = 'These fields do not hash to the stated hash'
  if (plain.hash === stated && plain.sealer === header.fields.miner) return [`${fields}; ${rewrittenMiner}`]
  if (baseFeePerGas !== undefined && altered({ baseFeePerGas: undefined }).hash === stated) {
    return [`${fields}; they do without baseFeePerGas, so the source added it.`]
  }
  return [
    `${fields}, so the source changed one or left one out. Some nodes rewrite \`miner\` or \`extraData\`, or omit baseFeePerGas.`,
  ]
}

/** A sentence on how the input's block 0 differs from the one that the audit starts from. */
export function explainGenesis(expected: SealedHeader, actual: SealedHeader): string[] {
  const [left, right] = [headerToJson(expected), headerToJson(actual)]
  const names = Object.keys({ ...left, ...right }).filter(
    (name) => name !== 'hash' && left[name] !== right[name],
  )
  const source = names.includes('stateRoot') ? ' The state root comes from `alloc`.' : ''
  return names.length > 0 ? [`They differ in ${names.join(', ')}.${source}`] : []
}
