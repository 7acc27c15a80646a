import type { HeaderFields } from '../header/header.js'
import { type CliqueConfig, isLondon } from './config.js'
import { type Violation, violation } from './violation.js'

export const minGasLimit = 5000n
/** The constants of EIP-1559. */
export const initialBaseFee = 1_000_000_000n
const elasticity = 2n
const baseFeeChangeDenominator = 8n
const gasLimitBoundDivisor = 1024n

const olderChains =
  'geth has checked this only since 1.10.4, so for an older chain set gasRules to false (--no-gas-rules)'

/** The base fee of a London block on `parent`. */
export function nextBaseFee({ baseFeePerGas, gasLimit, gasUsed }: HeaderFields): bigint {
  if (baseFeePerGas === undefined) return initialBaseFee
  const target = gasLimit / elasticity
  if (gasUsed === target || target === 0n) return baseFeePerGas
  // Division rounds towards zero, so a fall is rounded as a rise is.
  const change = (baseFeePerGas * (gasUsed - target)) / target / baseFeeChangeDenominator
  return baseFeePerGas + (gasUsed > target && change === 0n ? 1n : change)
}

/** The gas limit that a child of `parent` stays near: the parent's, doubled on London's first block. */
export function inheritedGasLimit(parent: HeaderFields, london: boolean): bigint {
  return london && parent.baseFeePerGas === undefined ? parent.gasLimit * elasticity : parent.gasLimit
}

function checkGasLimit(inherited: bigint, gasLimit: bigint, hint?: string): Violation | undefined {
  const bound = inherited / gasLimitBoundDivisor
  if (gasLimit >= inherited + bound || gasLimit <= inherited - bound) {
    return violation(
      'gas-limit-step',
      'gasLimit',
      `less than ${bound} away from ${inherited}`,
      gasLimit,
      hint,
    )
  }
  if (gasLimit >= minGasLimit) return undefined
  return violation('gas-limit-too-low', 'gasLimit', `at least ${minGasLimit}`, gasLimit, hint)
}

/** A header has a base fee exactly when London is active. */
export function checkBaseFeePresence(
  { baseFeePerGas }: HeaderFields,
  london: boolean,
): Violation | undefined {
  if (london === (baseFeePerGas !== undefined)) return undefined
  const hint = 'check londonBlock'
  return baseFeePerGas === undefined
    ? violation('missing-base-fee', 'baseFeePerGas from London on', 'a value', 'none', hint)
    : violation('unexpected-base-fee', 'baseFeePerGas before London', 'none', baseFeePerGas, hint)
}

/** The gas rules, in the order of geth's `verifyCascadingFields`. */
export function checkGas(
  config: CliqueConfig,
  parent: HeaderFields,
  fields: HeaderFields,
): Violation | undefined {
  const { number, gasUsed, gasLimit, baseFeePerGas } = fields
  const london = isLondon(config, number, (baseFeePerGas ?? parent.baseFeePerGas) !== undefined)
  const presence = checkBaseFeePresence(fields, london)
  // London came with geth 1.10.4, so no London header predates these rules.
  if (!london && config.gasRules === false) return presence
  const hint = london ? undefined : olderChains
  if (gasUsed > gasLimit)
    return violation('gas-used-above-limit', 'gasUsed', `at most ${gasLimit}`, gasUsed, hint)
  const limit = checkGasLimit(inheritedGasLimit(parent, london), gasLimit, hint)
  if (!london) return presence ?? limit
  if (limit || baseFeePerGas === undefined) return limit ?? presence
  const expected = nextBaseFee(parent)
  return baseFeePerGas === expected
    ? undefined
    : violation('wrong-base-fee', 'baseFeePerGas', expected, baseFeePerGas)
}
