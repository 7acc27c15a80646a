import { formatDuration } from '@quorate/engine-api/simulator'
import { comparisonTable, notesOn, type Series } from './figures.js'
import { renderPage, type Section } from './page.js'
import { forkTree, settlementTimes, throughput, trafficByKind, voteWeights } from './plots.js'

const listedFaults = 8

/** The page of `run` and `compare`. Plots over time show each engine's first seed. */
export function renderRuns(
  name: string,
  description: string | undefined,
  all: readonly Series[],
): Promise<string> {
  const runs = all.flatMap((series) => series.slice(0, 1))
  const voting = runs.filter(({ elections }) => elections.length > 0)
  const faults = (runs[0]?.faults ?? []).map(
    ({ kind, fromMs, toMs }) =>
      `${kind} from ${formatDuration(fromMs)}${toMs === undefined ? '' : ` to ${formatDuration(toMs)}`}`,
  )
  const shading =
    faults.length === 0
      ? 'There was no fault.'
      : `Shaded: ${faults.slice(0, listedFaults).join(', ')}${faults.length > listedFaults ? ' and more' : ''}.`
  const sections: Section[] = [
    { heading: 'Comparison', table: comparisonTable(all) },
    {
      heading: 'Forks',
      text: `Every block of seed ${runs[0]?.seed}, joined to its parent. ${shading}`,
      plot: forkTree(runs),
    },
    {
      heading: 'Time to settlement',
      text: 'Of the transactions that settled before the end.',
      plot: settlementTimes(all),
    },
    {
      heading: 'Throughput',
      text: 'Transactions on the chain that was kept. The slope is the rate.',
      plot: throughput(runs),
    },
    voting.length > 0
      ? {
          heading: 'Vote weight against quorum',
          text: 'The most weight that an honest node tallied in each election. The dashed line is the quorum.',
          plot: voteWeights(voting),
        }
      : { heading: 'Vote weight against quorum', text: 'No election was held.' },
    { heading: 'Bytes by message kind', text: 'Counted once per recipient.', plot: trafficByKind(runs) },
  ]
  return renderPage({
    title: `Quorate: ${name}`,
    intro: [...(description ? [description] : []), ...notesOn(all)],
    sections,
  })
}
