import { QuorateError } from '@quorate/engine-api/basics'
import { type PoolId, parsePoolId, type RegisteredKey } from '@quorate/praos/stake'
import { parse } from 'lossless-json'
import { parseKey } from './cells.js'
import { plain } from './columns.js'
import { at, quoted, type Table } from './table.js'

type Fields = Readonly<Record<string, unknown>>

const maxFields = 256

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

function field(value: unknown, ...path: readonly string[]): unknown {
  return path.reduce((inner, name) => (isFields(inner) ? inner[name] : undefined), value)
}

function toCell(value: unknown): string {
  if (typeof value === 'object') return value === null ? '' : '{...}'
  return String(value ?? '').trim()
}

/** Numbers stay text, since cardano-cli prints stakes above 2^53 without quotes. */
function parseJson(path: string, text: string): unknown {
  try {
    return parse(text, null, (digits) => digits)
  } catch (error) {
    if (error instanceof RangeError) throw new QuorateError('bad-json', `${path} is nested too deeply`)
    const [, cause, position] = /^(.*?)(?: at position (\d+))?$/s.exec((error as Error).message) ?? []
    const line = text.slice(0, Number(position ?? text.length)).split('\n').length
    throw new QuorateError('bad-json', `${path}, line ${line}: not valid JSON: ${cause?.slice(0, 200)}`)
  }
}

/** The ledger's `BlsKeyState`, under the names of the plain CSV. */
function keyCells(state: unknown): Record<'bls_key' | 'bls_proof' | 'registered_epoch', string> {
  const key = field(state, 'bksKey') ?? state
  return {
    bls_key: toCell(field(key, 'blsPubKey')),
    bls_proof: toCell(field(key, 'blsPossessionProof')),
    registered_epoch: toCell(field(state, 'bksRegisteredIn')),
  }
}

function tabulate(path: string, records: readonly unknown[], placeOf: Table['placeOf']): Table {
  const names = new Set<string>()
  for (const [row, record] of records.entries()) {
    if (!isFields(record) || Object.keys(record).length === 0) {
      throw new QuorateError(
        'unknown-format',
        `${path}, ${placeOf(row)}: expected a pool with its stake (from Blockfrost, use /pools/extended)`,
      )
    }
    for (const name of Object.keys(record)) names.add(name)
    if (names.size > maxFields) {
      throw new QuorateError('unknown-format', `${path}, ${placeOf(row)}: over ${maxFields} different fields`)
    }
  }
  const columns = [...names]
  const rows = records.map((record) => columns.map((name) => toCell(field(record, name))))
  return { path, columns, rows, placeOf }
}

/**
 * `pools` joins three snapshots and leaves out pools with no delegators, so it cannot tell which pools with no stake
 * are seated. `leiosCommittee` can, for the current epoch, and it has the last word on its seats' keys.
 */
function readSnapshot(path: string, snapshot: Fields, pools: Fields, stakeColumn = 'stakeSet'): Table {
  const { leiosCommittee } = snapshot
  const committee: readonly unknown[] =
    Array.isArray(leiosCommittee) && plain(stakeColumn) === 'stakeset' ? leiosCommittee : []
  const seats = new Map(
    committee.map((seat) => [toCell(field(seat, 'poolId')), keyCells(field(seat, 'key'))]),
  )
  const ids = [...new Set([...Object.keys(pools), ...seats.keys()])].filter(
    (id) => seats.size === 0 || seats.has(id) || field(pools, id, 'stakeSet') !== '0',
  )
  const records = ids.map((id) => {
    const stakes = Object.hasOwn(pools, id) ? pools[id] : { stakeSet: '0' }
    return isFields(stakes) ? { ...stakes, ...seats.get(id), pool_id: id } : stakes
  })
  return {
    ...tabulate(path, records, (row) => `pool ${quoted(ids[row] ?? '')}`),
    statedTotal: (column) => toCell(field(snapshot, 'total', column)) || undefined,
    seated: new Set(seats.keys()),
  }
}

/** Reads cardano-cli's `query stake-snapshot`, or a list of pools such as Koios and Blockfrost give. */
export function readJsonTable(path: string, text: string, stakeColumn?: string): Table {
  const json = parseJson(path, text)
  const list = field(json, 'pools') ?? json
  if (Array.isArray(list)) return tabulate(path, list, (row) => `entry ${row + 1}`)
  if (isFields(json) && isFields(json.pools)) return readSnapshot(path, json, json.pools, stakeColumn)
  const [first] = Object.values(isFields(json) ? json : {})
  let found = 'is not a stake file'
  if (field(first, 'numerator') !== undefined) found = 'is a stake-distribution, which has only shares'
  if (isPoolState(first)) found = 'is a pool-state, which has no stake and goes with --pool-state'
  throw new QuorateError(
    'unknown-format',
    `${path} ${found}; expected the output of cardano-cli query stake-snapshot --all-stake-pools, or a list of pools`,
  )
}

function isPoolState(state: unknown): boolean {
  return isFields(state) && ['poolParams', 'blsKey', 'retiring'].some((name) => name in state)
}

/** The keys in force in cardano-cli's `query pool-state`. A key that is still pending is left out. */
export function readPoolState(path: string, text: string): Map<PoolId, RegisteredKey | undefined> {
  const json = parseJson(path, text)
  if (!isFields(json) || !Object.values(json).every(isPoolState)) {
    throw new QuorateError('unknown-format', `${path} is not the output of cardano-cli query pool-state`)
  }
  const read = (id: string): [PoolId, RegisteredKey | undefined] => {
    const cells = keyCells(field(json[id], 'poolParams', 'spsBlsKey') ?? field(json[id], 'blsKey'))
    return [parsePoolId(id), parseKey(cells.bls_key, cells.bls_proof, cells.registered_epoch)]
  }
  return new Map(
    Object.keys(json).map((id) =>
      at(
        () => `${path}, pool ${quoted(id)}`,
        () => read(id),
      ),
    ),
  )
}
