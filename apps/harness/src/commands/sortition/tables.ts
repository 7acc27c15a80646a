// A plan in words and tables, for the terminal and the page alike.
import {
  type Assumptions,
  type Fraction,
  formatPercent,
  judgeQuorum,
  type QuorumRange,
  recommend,
  type SchemePlan,
  type SizePlan,
} from '@quorate/fa-sortition/planner'
import { formatDecimal } from '@quorate/praos/exact'

/** What `sortition plan` was asked, and what it found. */
export interface Study {
  readonly source: string
  /** Those with stake. */
  readonly pools: number
  readonly totalStake: bigint
  readonly assumptions: Assumptions
  /** The failure probability as it was typed. */
  readonly failureText: string
  readonly plans: readonly SizePlan[]
}

interface Table {
  readonly heading: string
  readonly table: readonly (readonly (string | number)[])[]
  readonly notes: readonly string[]
}

export const schemes = ['faitAccompli', 'topN'] as const
export const protocols = ['leios', 'peras'] as const
export const names = { faitAccompli: 'Fait Accompli', topN: 'top-N', leios: 'Leios', peras: 'Peras' } as const

/** The figures of a size's total weight, to as many places as the spec's table prints. */
export function weightFigures(
  plan: SizePlan,
): Record<'persistentWeight' | 'standardDeviation' | 'publishedTail' | 'shortfall' | 'excess', string> {
  return {
    persistentWeight: formatDecimal(plan.persistentWeight, 7),
    standardDeviation: formatDecimal(plan.standardDeviation, 10),
    publishedTail: formatDecimal(plan.publishedTail, 9),
    shortfall: formatDecimal(plan.shortfall, 9),
    excess: formatDecimal(plan.excess, 9),
  }
}

const percent = (share: Fraction | null): string => (share ? formatPercent(share) : '-')

function rangeCells({ range, lowestSafe, alpha }: QuorumRange): string[] {
  const none = lowestSafe ? `none (safe from ${percent(lowestSafe)})` : 'none is safe'
  return [range ? `${percent(range.min)} to ${percent(range.max)}` : none, percent(alpha)]
}

function bySizeAndScheme(
  plans: readonly SizePlan[],
  cells: (plan: SchemePlan) => (string | number)[],
): (string | number)[][] {
  return plans.flatMap((plan) => schemes.map((scheme) => [plan.size, names[scheme], ...cells(plan[scheme])]))
}

export function introduction({ source, pools, totalStake, assumptions, failureText }: Study): string[] {
  return [
    `${source}: ${pools} ${pools === 1 ? 'pool has' : 'pools have'} stake, ${totalStake} in all.`,
    `Adversary ${percent(assumptions.adversary)}, offline ${percent(assumptions.offline)}, failure probability ${failureText} per election.`,
  ]
}

export function tables({ plans, assumptions: { quorum } }: Study): Table[] {
  const weights: Table = {
    heading: 'Total weight of a Fait Accompli committee, as a share of all stake',
    table: [
      [
        'Size',
        'Persistent seats',
        'Persistent weight',
        'Standard deviation',
        '1 ppm tail',
        'Shortfall',
        'Excess',
      ],
      ...plans.map((plan) => [plan.size, plan.persistentSeats, ...Object.values(weightFigures(plan))]),
    ],
    notes: [
      "1 ppm tail: the spec's column, which is the lottery weight that remains. Plan with the next two.",
      'Shortfall, excess: how far the total falls below or rises above 1, at the failure probability.',
    ],
  }
  const ranges: Table = {
    heading: 'Quorums that are safe, and live while the adversary and the offline stake abstain',
    table: [
      ['Size', 'Scheme', 'Voters', 'Certificate', 'Leios quorum', 'Alpha', 'Peras quorum', 'Alpha'],
      ...bySizeAndScheme(plans, ({ voters, certificateBytes, leios, peras }) => [
        voters,
        `${certificateBytes} B`,
        ...rangeCells(leios),
        ...rangeCells(peras),
      ]),
    ],
    notes: [
      'Alpha: the abstaining share that the lowest safe quorum survives. Certificate: with every voter.',
    ],
  }
  if (!quorum) return [weights, ranges]
  const verdicts: Table = {
    heading: `A quorum of ${percent(quorum)}`,
    table: [
      ['Size', 'Scheme', 'Leios', 'Peras', 'Alpha'],
      ...bySizeAndScheme(plans, (plan) => [
        ...protocols.map((protocol) => judgeQuorum(plan[protocol], quorum).replaceAll('-', ' ')),
        percent(plan.alpha),
      ]),
    ],
    notes: ['Alpha: the abstaining share that this quorum survives.'],
  }
  return [weights, ranges, verdicts]
}

export function advice({ plans, assumptions: { quorum } }: Study): string[] {
  const wanted = quorum ? `at which ${percent(quorum)} is safe and live` : 'with a safe and live quorum'
  return [
    `The smallest of these committees ${wanted}:`,
    ...protocols.map((protocol) => {
      const best = recommend(plans, protocol, quorum)
      const choice =
        best &&
        `${names[best.scheme]} at size ${best.size}, for quorums from ${percent(best.min)} to ${percent(best.max)}`
      return `  ${names[protocol]}: ${choice ?? 'none'}.`
    }),
  ]
}
