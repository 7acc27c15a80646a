import { accept, type Id, type Verdict } from '@quorate/engine-api/basics'
import { listedSigners } from '../header/extra-data.js'
import type { HeaderFields } from '../header/header.js'
import { maxRecoveryId, type SealedHeader } from '../header/seal.js'
import { type CliqueConfig, checkpointBefore, isCheckpoint, isLondon, periodAt } from './config.js'
import { checkFormat, checkVanityAndSeal } from './format.js'
import { checkBaseFeePresence, checkGas } from './gas.js'
import {
  advance,
  barringBlock,
  isSigner,
  nextDifficulty,
  nextInTurn,
  type Snapshot,
  signerLimit,
  trustedSnapshot,
} from './snapshot.js'
import { type Violation, violation } from './violation.js'

/** Addresses for a message, cut short where a set is large. */
export function showAddresses(addresses: readonly Id[]): string {
  const more = addresses.length - 10
  return `[${addresses.slice(0, 10).join(', ')}${more > 0 ? ` and ${more} more` : ''}]`
}

/** Whether the chain has passed to proof of stake, so that no Clique header can follow. */
export function hasMerged({ terminalTotalDifficulty }: CliqueConfig, { totalDifficulty }: Snapshot): boolean {
  return terminalTotalDifficulty !== undefined && totalDifficulty >= terminalTotalDifficulty
}

function checkNotMerged(config: CliqueConfig, parent: Snapshot): Violation | undefined {
  if (!hasMerged(config, parent)) return undefined
  const expected = `less than ${config.terminalTotalDifficulty}`
  return violation(
    'past-merge',
    "parent's total difficulty",
    expected,
    parent.totalDifficulty,
    'Clique ends there',
  )
}

function checkSuccession(
  config: CliqueConfig,
  parent: SealedHeader,
  fields: HeaderFields,
): Violation | undefined {
  if (fields.number !== parent.fields.number + 1) {
    return violation('unknown-ancestor', 'number', parent.fields.number + 1, fields.number)
  }
  if (fields.parentHash !== parent.hash)
    return violation('unknown-ancestor', 'parentHash', parent.hash, fields.parentHash)
  const earliest = parent.fields.timestamp + BigInt(periodAt(config, fields.number))
  if (fields.timestamp >= earliest) return undefined
  return violation('invalid-timestamp', 'timestamp', `at least ${earliest}`, fields.timestamp)
}

function checkCheckpoint(
  config: CliqueConfig,
  { signers }: Snapshot,
  fields: HeaderFields,
): Violation | undefined {
  if (!isCheckpoint(config, fields.number)) return undefined
  const listed = listedSigners(fields.extraData)
  if (listed.length === signers.length && listed.every((signer, index) => signer === signers[index]))
    return undefined
  return violation(
    'checkpoint-signers-mismatch',
    "checkpoint's signer list",
    showAddresses(signers),
    showAddresses(listed),
  )
}

function unrecoverable({ extraData }: HeaderFields): Violation {
  const recovery = extraData.at(-1) ?? 0
  return recovery > maxRecoveryId
    ? violation('invalid-recovery-id', 'last byte of the seal', '0 or 1', recovery)
    : violation('unrecoverable-seal', 'seal', 'a secp256k1 signature', 'bytes that yield no public key')
}

/** Why `sealer` may not seal the block after `parent`, if it may not. */
function checkSealer(parent: Snapshot, sealer: Id): Violation | undefined {
  if (!isSigner(parent, sealer)) {
    const expected =
      parent.signers.length > 0 ? `one of ${showAddresses(parent.signers)}` : 'nobody, as no signer is left'
    return violation('unauthorized-signer', 'sealer', expected, sealer)
  }
  const sealed = barringBlock(parent, sealer)
  if (sealed === undefined) return undefined
  const limit = signerLimit(parent.signers)
  const hint = `it sealed block ${sealed} and may not seal again before block ${sealed + limit}`
  return violation(
    'recently-signed',
    'sealer',
    `a signer of none of the last ${limit - 1} blocks`,
    sealer,
    hint,
  )
}

function checkDifficulty(parent: Snapshot, sealer: Id, { difficulty }: HeaderFields): Violation | undefined {
  const expected = nextDifficulty(parent, sealer)
  if (difficulty === expected) return undefined
  return violation(
    'wrong-difficulty',
    'difficulty',
    expected,
    difficulty,
    `${sealer} sealed it in the turn of ${nextInTurn(parent)}`,
  )
}

/** Every rule but the clock's, in geth's order. Gives the snapshot after the header. */
export function applyHeader(config: CliqueConfig, parent: Snapshot, header: SealedHeader): Verdict<Snapshot> {
  const { fields, sealer } = header
  const refusal =
    checkNotMerged(config, parent) ??
    checkFormat(config, fields) ??
    checkSuccession(config, parent.header, fields) ??
    checkGas(config, parent.header.fields, fields) ??
    checkCheckpoint(config, parent, fields)
  if (refusal || sealer === undefined) return refusal ?? unrecoverable(fields)
  return (
    checkSealer(parent, sealer) ??
    checkDifficulty(parent, sealer, fields) ??
    accept(advance(config, parent, header, sealer))
  )
}

/** The snapshot of a genesis, or of a checkpoint that the caller trusts. */
export function startAt(config: CliqueConfig, header: SealedHeader): Verdict<Snapshot> {
  const { fields } = header
  const { number } = fields
  if (!isCheckpoint(config, number)) {
    const hint = `start at block ${checkpointBefore(config, number)}`
    return violation(
      'not-a-checkpoint',
      'first block',
      `a checkpoint, which is a multiple of ${config.epoch}`,
      number,
      hint,
    )
  }
  return (
    (number === 0 ? checkVanityAndSeal(fields.extraData) : checkFormat(config, fields)) ??
    checkBaseFeePresence(fields, isLondon(config, number, fields.baseFeePerGas !== undefined)) ??
    accept(trustedSnapshot(header))
  )
}
