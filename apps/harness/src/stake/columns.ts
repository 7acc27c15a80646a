import { QuorateError } from '@quorate/engine-api/basics'
import { quoted } from './table.js'

/** Which column holds what. */
export interface Layout {
  readonly poolId: number
  readonly stake: number
  /** True where sources leave the stake blank for a pool that is not in the distribution. */
  readonly sparse: boolean
  readonly epoch?: number
  readonly publicKey?: number
  readonly proof?: number
  readonly registeredEpoch?: number
}

/** In order of preference. Hex comes before bech32, which takes longer to read. */
const poolIdNames = ['poolidhex', 'hex', 'hashraw', 'poolid', 'poolidbech32', 'pool', 'poolhash', 'id']
const activeStakeNames = ['stake', 'stakelovelace', 'activestake', 'stakeset']

/** `Pool ID`, `pool_id` and `poolId` are one name. */
export function plain(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}%]/gu, '')
}

/** Whether a cell could be the heading of the pool ids. */
export function namesPoolId(cell: string): boolean {
  return poolIdNames.includes(plain(cell))
}

function list(names: readonly string[]): string {
  return names.slice(0, 40).map(quoted).join(', ')
}

function find(names: readonly string[], ...choices: readonly string[]): number | undefined {
  const name = choices.find((choice) => names.includes(choice))
  if (name === undefined) return undefined
  if (names.indexOf(name) === names.lastIndexOf(name)) return names.indexOf(name)
  throw new QuorateError('repeated-column', `two columns are named ${quoted(name)}; remove or rename one`)
}

function couldBeStake(name: string): boolean {
  return /stake|amount|lovelace/.test(name) && !/fraction|share|percent|%|relative|address|pool/.test(name)
}

function findStake(columns: readonly string[], names: readonly string[], wanted?: string): number {
  const active = names.filter((name) => activeStakeNames.includes(name))
  const found = active.length > 0 ? active : names.filter(couldBeStake)
  const candidates = wanted === undefined ? found : [plain(wanted)]
  if (new Set(candidates).size > 1) {
    const choices = list(columns.filter((column) => candidates.includes(plain(column))))
    throw new QuorateError('ambiguous-column', `the stake could be any of ${choices}; choose with --column`)
  }
  const index = find(names, ...candidates)
  if (index !== undefined) return index
  const fault = wanted === undefined ? 'stake; name it with --column' : quoted(wanted)
  throw new QuorateError('missing-column', `no column is named ${fault}. The columns are ${list(columns)}`)
}

/** Finds the columns by name. `stakeColumn` is the user's choice among several. */
export function findLayout(columns: readonly string[], stakeColumn?: string): Layout {
  const names = columns.map(plain)
  const poolId = find(names, ...poolIdNames)
  if (poolId === undefined) {
    throw new QuorateError('missing-column', `no column is named pool_id. The columns are ${list(columns)}`)
  }
  const stake = findStake(columns, names, stakeColumn)
  return {
    poolId,
    stake,
    sparse: names[stake] === 'activestake' || (names[stake] !== 'stake' && stakeColumn !== undefined),
    epoch: find(names, 'epoch', 'epochno'),
    publicKey: find(names, 'blskey'),
    proof: find(names, 'blsproof'),
    registeredEpoch: find(names, 'registeredepoch'),
  }
}
