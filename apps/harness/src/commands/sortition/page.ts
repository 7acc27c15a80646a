import type { Fraction } from '@quorate/fa-sortition/planner'
import { formatDecimal } from '@quorate/praos/exact'
import type { TopLevelSpec } from 'vega-lite'
import { renderPage } from '../../report/page.js'
import { advice, introduction, names, protocols, type Study, schemes, tables } from './tables.js'

interface Point {
  readonly size: number
  readonly series: string
  readonly value: number
}

const frame = { width: 620, height: 230 } as const
const sizeAxis = {
  field: 'size',
  type: 'quantitative',
  title: 'Committee size',
  scale: { zero: false },
  axis: { format: 'd', tickMinStep: 1, tickCount: 8 },
} as const

const toNumber = (share: Fraction): number => Number(formatDecimal(share, 9))

function lines(values: readonly Point[], title: string, format: string): TopLevelSpec {
  return {
    ...frame,
    data: { values },
    mark: { type: 'line', point: true },
    encoding: {
      x: sizeAxis,
      y: { field: 'value', type: 'quantitative', title, axis: { format } },
      color: { field: 'series', title: null, sort: null, legend: { labelLimit: 0 } },
    },
  }
}

function quorumPlot(
  { plans, assumptions: { quorum } }: Study,
  protocol: (typeof protocols)[number],
): TopLevelSpec {
  const values = plans.flatMap((plan) =>
    schemes.flatMap((scheme) => {
      const { safeAbove, liveUpTo } = plan[scheme][protocol]
      const place = { size: plan.size, series: names[scheme] }
      return [
        { ...place, bound: 'live up to', value: toNumber(liveUpTo) },
        { ...place, bound: 'safe above', value: toNumber(safeAbove) },
      ]
    }),
  )
  const y = {
    field: 'value',
    type: 'quantitative',
    title: 'Quorum',
    scale: { zero: false },
    axis: { format: '.1~%' },
  } as const
  const color = { field: 'series', title: null } as const
  const marked = quorum ? [{ value: toNumber(quorum) }] : []
  return {
    ...frame,
    data: { values },
    layer: [
      { mark: 'line', encoding: { x: sizeAxis, y, color, strokeDash: { field: 'bound', title: null } } },
      { mark: 'circle', encoding: { x: sizeAxis, y, color } },
      { data: { values: marked }, mark: { type: 'rule', color: '#555' }, encoding: { y } },
    ],
  }
}

/** The plan as one page that opens offline. */
export function renderStudy(study: Study): Promise<string> {
  const { plans, assumptions } = study
  const tails = plans.flatMap(({ size, excess, shortfall, standardDeviation }) =>
    Object.entries({ Excess: excess, Shortfall: shortfall, 'Standard deviation': standardDeviation }).map(
      ([series, share]) => ({ size, series, value: toNumber(share) }),
    ),
  )
  const bytes = plans.flatMap((plan) =>
    schemes.map((scheme) => ({
      size: plan.size,
      series: names[scheme],
      value: plan[scheme].certificateBytes,
    })),
  )
  const reading = `Choose a quorum above a scheme's dashed line and up to its solid one. Where the dashed line is higher, there is none.${assumptions.quorum ? ' The grey line is the quorum that was asked about.' : ''}`
  return renderPage({
    title: 'Committee plan',
    intro: [introduction(study).join(' '), ...advice(study)],
    sections: [
      ...protocols.map((protocol) => ({
        heading: `Quorums for ${names[protocol]}`,
        text: reading,
        plot: quorumPlot(study, protocol),
      })),
      {
        heading: "How far the lottery moves a committee's total weight",
        plot: lines(tails, 'Share of all stake', '.2~%'),
      },
      { heading: 'Size of a certificate with every voter', plot: lines(bytes, 'Bytes', ',d') },
      ...tables(study).map(({ heading, table, notes }) => ({ heading, table, text: notes.join(' ') })),
    ],
  })
}
