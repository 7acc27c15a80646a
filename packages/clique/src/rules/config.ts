import { QuorateError } from '@quorate/engine-api/basics'

/** What decides whether a header is valid. None of it is covered by the genesis hash. */
export interface CliqueOptions {
  /** The least seconds between blocks. */
  readonly period: number
  /** Blocks between checkpoints: 30,000 by default. */
  readonly epoch?: number
  /** Besu's `transitions`: from each block on, another period. */
  readonly periodChanges?: readonly { readonly block: number; readonly period: number }[]
  /** Where EIP-1559 starts. By default it is the first header that has a base fee. */
  readonly londonBlock?: number | 'never'
  /** Clique has no valid header from either time on, once London is active. */
  readonly shanghaiTime?: number
  readonly cancunTime?: number
  /** Clique ends once the total difficulty reaches it. */
  readonly terminalTotalDifficulty?: bigint
  /** False skips, before London, the gas rules that geth's Clique has had only since 1.10.4. */
  readonly gasRules?: boolean
}

/** Options with their defaults filled in. */
export interface CliqueConfig extends CliqueOptions {
  readonly epoch: number
}

export const defaultEpoch = 30_000

function requireWhole(name: string, value: unknown, min: number): void {
  if (typeof value !== 'number' || !Number.isSafeInteger(value) || value < min) {
    throw new QuorateError(
      'bad-settings',
      `${name}: expected a whole number of at least ${min}, got ${value}`,
    )
  }
}

export function resolveConfig(options: CliqueOptions): CliqueConfig {
  const { period, epoch = defaultEpoch, londonBlock, shanghaiTime, cancunTime, periodChanges } = options
  requireWhole('period', period, 0)
  requireWhole('epoch', epoch, 1)
  if (londonBlock !== 'never') requireWhole('londonBlock', londonBlock ?? 0, 0)
  requireWhole('shanghaiTime', shanghaiTime ?? 0, 0)
  requireWhole('cancunTime', cancunTime ?? 0, 0)
  for (const change of periodChanges ?? []) {
    requireWhole('periodChanges.block', change.block, 0)
    requireWhole('periodChanges.period', change.period, 0)
  }
  return {
    ...options,
    epoch,
    periodChanges: periodChanges?.toSorted((left, right) => left.block - right.block),
  }
}

/** The least seconds between block `number` and its parent. */
export function periodAt({ period, periodChanges }: CliqueConfig, number: number): number {
  return periodChanges?.findLast(({ block }) => block <= number)?.period ?? period
}

export function isCheckpoint({ epoch }: CliqueConfig, number: number): boolean {
  return number % epoch === 0
}

/** The last checkpoint at or before block `number`. */
export function checkpointBefore({ epoch }: CliqueConfig, number: number): number {
  return number - (number % epoch)
}

/** `feeSeen` says whether this block or its parent has a base fee, which counts only with no `londonBlock`. */
export function isLondon({ londonBlock }: CliqueConfig, number: number, feeSeen: boolean): boolean {
  return londonBlock === undefined ? feeSeen : londonBlock !== 'never' && number >= londonBlock
}
