import { QuorateError } from '@quorate/engine-api/basics'
import { readText } from '../cli/files.js'
import { type Distribution, readDistribution } from './distribution.js'
import type { StakeOptions } from './options.js'

const maxFileBytes = 64 * 2 ** 20

/** Reads a stake file of any format that docs/stake-files.md lists. A refusal names the file and the row. */
export async function readStake({ stake: path, column, poolState }: StakeOptions): Promise<Distribution> {
  const text = readText(path, maxFileBytes)
  if (text.trim() === '') throw new QuorateError('no-stake', `${path} is empty`)
  const table = /^\s*[[{]/.test(text)
    ? (await import('./json.js')).readJsonTable(path, text, column)
    : await (await import('./csv.js')).readCsvTable(path, text)
  const distribution = readDistribution(table, column)
  if (poolState === undefined) return distribution

  const keys = (await import('./json.js')).readPoolState(poolState, readText(poolState, maxFileBytes))
  if (!distribution.pools.some(({ poolId }) => keys.has(poolId))) {
    throw new QuorateError('unrelated-pool-state', `${poolState} lists none of the pools of ${path}`)
  }
  const pools = distribution.pools.map((pool) => {
    const key = pool.key ?? (table.seated?.has(pool.poolId) ? undefined : keys.get(pool.poolId))
    return key ? { ...pool, key } : pool
  })
  return { ...distribution, pools }
}
