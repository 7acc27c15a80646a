// The rules that need no parent, in the order of geth's `verifyHeader`.
import { equalBytes, toId } from '@quorate/engine-api/basics'
import { addressBytes, sealBytes, vanityBytes } from '../header/extra-data.js'
import { emptyUnclesHash, type HeaderFields, isFilledWith, zeroAddress } from '../header/header.js'
import { type CliqueConfig, isCheckpoint, isLondon } from './config.js'
import { type Violation, violation } from './violation.js'

export const inTurnDifficulty = 2n
export const outOfTurnDifficulty = 1n
export const maxGasLimit = 2n ** 63n - 1n

/** Refuses a header dated after `nowMs`, as `early`: it becomes valid in time. */
export function checkNotFuture({ timestamp }: HeaderFields, nowMs: number): Violation | undefined {
  const now = Math.floor(nowMs / 1000)
  if (timestamp <= now) return undefined
  return {
    ...violation('future-block', 'timestamp', `at most ${now}, the time now`, timestamp),
    kind: 'early',
  }
}

function checkVote({ miner, nonce }: HeaderFields, checkpoint: boolean): Violation | undefined {
  if (checkpoint && miner !== zeroAddress) {
    return violation('checkpoint-beneficiary', 'miner of a checkpoint', zeroAddress, miner)
  }
  if (isFilledWith(nonce, 0)) return undefined
  if (!isFilledWith(nonce, 0xff)) {
    return violation('invalid-vote-nonce', 'nonce', '0x0000000000000000 or 0xffffffffffffffff', toId(nonce))
  }
  return checkpoint
    ? violation('checkpoint-vote', 'nonce of a checkpoint', '0x0000000000000000', toId(nonce))
    : undefined
}

/** The only rule that geth holds a genesis to. */
export function checkVanityAndSeal({ length }: Uint8Array): Violation | undefined {
  if (length >= vanityBytes + sealBytes) return undefined
  return violation(
    length < vanityBytes ? 'missing-vanity' : 'missing-seal',
    'length of extraData',
    `at least ${vanityBytes + sealBytes}`,
    length,
    'it needs 32 bytes of vanity, 20 per signer on a checkpoint, and 65 of seal',
  )
}

function checkSignerList({ length }: Uint8Array, checkpoint: boolean): Violation | undefined {
  const listBytes = length - vanityBytes - sealBytes
  if (!checkpoint && listBytes !== 0) {
    return violation('extra-signers', 'length of extraData off a checkpoint', vanityBytes + sealBytes, length)
  }
  if (listBytes % addressBytes === 0) return undefined
  return violation(
    'malformed-signer-list',
    "length of the checkpoint's signer list",
    `a multiple of ${addressBytes}`,
    listBytes,
  )
}

function checkConstants({ mixHash, sha3Uncles, difficulty, gasLimit }: HeaderFields): Violation | undefined {
  if (!isFilledWith(mixHash, 0)) return violation('non-zero-mix-hash', 'mixHash', 'zero', toId(mixHash))
  if (!equalBytes(sha3Uncles, emptyUnclesHash)) {
    return violation('non-empty-uncle-hash', 'sha3Uncles', toId(emptyUnclesHash), toId(sha3Uncles))
  }
  if (difficulty !== inTurnDifficulty && difficulty !== outOfTurnDifficulty) {
    return violation('invalid-difficulty', 'difficulty', '1 or 2', difficulty)
  }
  if (gasLimit <= maxGasLimit) return undefined
  return violation('gas-limit-too-high', 'gasLimit', `at most ${maxGasLimit}`, gasLimit)
}

function checkLaterForks(config: CliqueConfig, fields: HeaderFields): Violation | undefined {
  const { number, timestamp, baseFeePerGas, laterFields } = fields
  const london = isLondon(config, number, baseFeePerGas !== undefined)
  const { shanghaiTime, cancunTime } = config
  if (london && shanghaiTime !== undefined && timestamp >= shanghaiTime) {
    return violation(
      'shanghai-active',
      'timestamp',
      `less than ${shanghaiTime}`,
      timestamp,
      'Clique does not support Shanghai',
    )
  }
  // Fields go by position, so a header with any of Cancun's has this one too.
  if (laterFields) {
    const actual = laterFields.length > 1 ? 'withdrawalsRoot and fields of Cancun' : 'withdrawalsRoot'
    return violation('post-london-fields', 'fields after baseFeePerGas', 'none', actual)
  }
  if (london && cancunTime !== undefined && timestamp >= cancunTime) {
    return violation(
      'cancun-active',
      'timestamp',
      `less than ${cancunTime}`,
      timestamp,
      'Clique does not support Cancun',
    )
  }
  return undefined
}

/** For any header but a genesis. */
export function checkFormat(config: CliqueConfig, fields: HeaderFields): Violation | undefined {
  const checkpoint = isCheckpoint(config, fields.number)
  return (
    checkVote(fields, checkpoint) ??
    checkVanityAndSeal(fields.extraData) ??
    checkSignerList(fields.extraData, checkpoint) ??
    checkConstants(fields) ??
    checkLaterForks(config, fields)
  )
}
