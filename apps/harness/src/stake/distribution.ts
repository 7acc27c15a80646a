import { QuorateError } from '@quorate/engine-api/basics'
import { type KeyedPool, type PoolId, parsePoolId, totalStake } from '@quorate/praos/stake'
import { findGroupMark, parseEpoch, parseKey, parseStake } from './cells.js'
import { findLayout, type Layout } from './columns.js'
import { at, type Table } from './table.js'

/** The stake of one epoch. */
export interface Distribution {
  /** In order of pool id, whatever the file's, those with zero stake included. Some pool has stake. */
  readonly pools: readonly KeyedPool[]
  /** The epoch, if the file states it. */
  readonly epoch?: number
}

function readRows(table: Table, layout: Layout): Distribution {
  const groupMark = findGroupMark(table.rows.map((cells) => cells[layout.stake] ?? ''))
  const rowOf = new Map<PoolId, number>()
  const pools: KeyedPool[] = []
  let epoch: number | undefined
  const readRow = (cells: readonly string[], row: number): void => {
    const cell = (column?: number): string => (column === undefined ? '' : (cells[column] ?? ''))
    if (cells.some((text, column) => text !== '' && column > layout.poolId && !table.columns[column])) {
      throw new QuorateError(
        'stray-cell',
        'a cell has no heading; is there an unquoted separator in a value?',
      )
    }
    const poolId = parsePoolId(cell(layout.poolId))
    const rowEpoch = parseEpoch(cell(layout.epoch))
    epoch ??= rowEpoch
    if (rowEpoch !== undefined && rowEpoch !== epoch) {
      throw new QuorateError('mixed-epochs', `epoch ${rowEpoch} follows epoch ${epoch}; keep one to a file`)
    }
    const earlier = rowOf.get(poolId)
    if (earlier !== undefined) {
      throw new QuorateError('repeated-pool', `pool ${poolId} is repeated from ${table.placeOf(earlier)}`)
    }
    rowOf.set(poolId, row)
    if (layout.sparse && cell(layout.stake) === '') return
    const stake = parseStake(cell(layout.stake), groupMark)
    const key = parseKey(cell(layout.publicKey), cell(layout.proof), cell(layout.registeredEpoch))
    pools.push(key ? { poolId, stake, key } : { poolId, stake })
  }
  for (const [row, cells] of table.rows.entries()) {
    if (cells.every((text) => text === '')) continue
    at(
      () => `${table.path}, ${table.placeOf(row)}`,
      () => readRow(cells, row),
    )
  }
  return { pools: pools.sort((left, right) => (left.poolId < right.poolId ? -1 : 1)), epoch }
}

/** Turns a table into pools, or throws with the place of the first fault. */
export function readDistribution(table: Table, stakeColumn?: string): Distribution {
  const inFile = (): string => table.path
  if (table.rows.length === 0) throw new QuorateError('no-stake', `${table.path} lists no pools`)
  const layout = at(inFile, () => findLayout(table.columns, stakeColumn))
  const distribution = readRows(table, layout)
  const total = totalStake(distribution.pools)
  if (total === 0n) throw new QuorateError('no-stake', `${table.path} lists no pool with stake`)
  // Quorums are shares of all the stake, so a snapshot of a few pools would give a wrong verdict.
  const stated = table.statedTotal?.(table.columns[layout.stake] ?? '')
  if (stated !== undefined && total < at(inFile, () => parseStake(stated))) {
    throw new QuorateError(
      'partial-snapshot',
      `${table.path}: its pools hold ${total} of a total of ${stated}; query with --all-stake-pools`,
    )
  }
  return distribution
}
