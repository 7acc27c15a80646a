// A plan for programs: JSON and CSV. Shares are decimal strings, and one that does not exist is null or empty.
import {
  type Fraction,
  judgeQuorum,
  type QuorumRange,
  recommend,
  type SchemePlan,
} from '@quorate/fa-sortition/planner'
import { formatDecimal, formatFraction } from '@quorate/praos/exact'
import { protocols, type Study, schemes, weightFigures } from './tables.js'

const schemeIds = { faitAccompli: 'fait-accompli', topN: 'top-n' } as const

const decimal = (share: Fraction | null | undefined): string | null =>
  share ? formatDecimal(share, 4) : null

function rangeRecord(suitable: QuorumRange, quorum: Fraction | undefined): Record<string, string | null> {
  return {
    minQuorum: decimal(suitable.range?.min),
    maxQuorum: decimal(suitable.range?.max),
    lowestSafe: decimal(suitable.lowestSafe),
    alpha: decimal(suitable.alpha),
    verdict: quorum ? judgeQuorum(suitable, quorum) : null,
  }
}

function schemeRecord(
  { voters, certificateBytes, alpha, leios, peras }: SchemePlan,
  quorum: Fraction | undefined,
): object {
  return {
    voters,
    certificateBytes,
    alpha: decimal(alpha),
    leios: rangeRecord(leios, quorum),
    peras: rangeRecord(peras, quorum),
  }
}

export function toRecord({ pools, totalStake, assumptions, plans }: Study): object {
  const { adversary, offline, failureProbability, quorum } = assumptions
  const choices = protocols.map((protocol) => {
    const best = recommend(plans, protocol, quorum)
    return [
      protocol,
      best && {
        scheme: schemeIds[best.scheme],
        size: best.size,
        minQuorum: decimal(best.min),
        maxQuorum: decimal(best.max),
      },
    ]
  })
  return {
    pools,
    totalStake,
    adversary: formatFraction(adversary),
    offline: formatFraction(offline),
    failureProbability: formatFraction(failureProbability),
    quorum: quorum ? formatFraction(quorum) : null,
    sizes: plans.map((plan) => ({
      size: plan.size,
      persistentSeats: plan.persistentSeats,
      lotterySeats: plan.lotterySeats,
      persistentStake: plan.persistentStake,
      ...weightFigures(plan),
      faitAccompli: schemeRecord(plan.faitAccompli, quorum),
      topN: { seatedWeight: formatDecimal(plan.topN.seatedWeight, 7), ...schemeRecord(plan.topN, quorum) },
    })),
    recommended: Object.fromEntries(choices),
  }
}

/** A row for each size and scheme. A top-N committee's seats are all persistent. */
export function csvRows({ plans, assumptions: { quorum } }: Study): (string | number)[][] {
  const records = plans.flatMap((plan) =>
    schemes.map((scheme) => {
      const { voters, certificateBytes, alpha } = plan[scheme]
      const seats =
        scheme === 'topN'
          ? {
              persistentSeats: voters,
              lotterySeats: 0,
              persistentWeight: formatDecimal(plan.topN.seatedWeight, 7),
            }
          : { persistentSeats: plan.persistentSeats, lotterySeats: plan.lotterySeats, ...weightFigures(plan) }
      const ranges = protocols.flatMap((protocol) =>
        Object.entries(rangeRecord(plan[scheme][protocol], quorum)).map(
          ([name, value]) => [`${protocol}_${name}`, value] as const,
        ),
      )
      const fields = {
        size: plan.size,
        scheme: schemeIds[scheme],
        ...seats,
        voters,
        certificateBytes,
        alpha: decimal(alpha),
      }
      return new Map([...Object.entries(fields), ...ranges])
    }),
  )
  const columns = [...(records[0]?.keys() ?? [])]
  const titles = columns.map((column) => column.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`))
  return [titles, ...records.map((record) => columns.map((column) => record.get(column) ?? ''))]
}
