import { formatPercent, type PoolOdds, poolOdds } from '@quorate/fa-sortition/planner'
import { formatDecimal } from '@quorate/praos/exact'
import { parsePoolId } from '@quorate/praos/stake'
import { formatTable, printResult } from '../../cli/output.js'
import type { StakeOptions } from '../../stake/options.js'
import { readStake } from '../../stake/read.js'

export interface OddsOptions extends StakeOptions {
  readonly pool: string
  readonly size: number
  readonly json?: boolean
}

/** One lovelace among mainnet's stake still shows. */
const places = 20
const labels = { none: '0', one: '1', two: '2', more: '3 or more' } as const
const outcomes = ['none', 'one', 'two', 'more'] as const

function summarize({ status, rank, stake, seatWeight, meanSeats }: PoolOdds, size: number): string[] {
  if (status === 'no-stake') return ['It has no stake, so it never has a seat.']
  const weight = `${formatPercent(seatWeight, 4)} of all stake`
  const role =
    status === 'persistent'
      ? `it is persistent: it votes in every election, with ${weight}`
      : `it enters the lottery: it wins ${formatDecimal(meanSeats, 6)} seats on average, each weighing ${weight}`
  return [`Its stake is ${stake}, which ranks ${rank}.`, `At size ${size} ${role}.`]
}

/** `quorate sortition odds`. */
export async function odds(options: OddsOptions): Promise<void> {
  const poolId = parsePoolId(options.pool.trim())
  const found = poolOdds((await readStake(options)).pools, options.size, poolId)
  const record = {
    poolId,
    size: options.size,
    ...found,
    seatWeight: formatDecimal(found.seatWeight, places),
    meanSeats: formatDecimal(found.meanSeats, places),
    chances: Object.fromEntries(
      outcomes.map((outcome) => [outcome, formatDecimal(found.chances[outcome], places)]),
    ),
  }
  printResult(options, record, () => [
    `Pool ${poolId}`,
    ...summarize(found, options.size),
    '',
    ...formatTable([
      ['Seats', 'Chance per election'],
      ...outcomes.map((outcome) => [labels[outcome], formatPercent(found.chances[outcome], 6)]),
    ]),
  ])
}
