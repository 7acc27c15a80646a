import type { TopLevelSpec } from 'vega-lite'
import { quantiles, type Run } from './figures.js'

type Layer = Extract<TopLevelSpec, { layer: unknown }>['layer'][number]
type Encoding = NonNullable<Extract<Layer, { mark: unknown }>['encoding']>

const width = 860
/** Past this many marks a plot shows an even sample, which looks the same and keeps the page small. */
const maxMarks = 1500
const palette = ['#2563a8', '#d9781e', '#2e8b62', '#8a4fb0']

const minutes = (ms: number): number => ms / 60_000

function thin<V>(items: readonly V[]): V[] {
  const stride = Math.ceil(items.length / maxMarks)
  return items.filter((_item, index) => index % stride === 0)
}

function timeAxis(run: Run, field: string): Encoding['x'] {
  return {
    field,
    type: 'quantitative',
    title: 'minutes',
    scale: { domain: [0, minutes(run.durationMs)], nice: false },
  }
}

function byEngine(runs: readonly Run[]): Encoding['color'] {
  const domain = [...new Set(runs.map(({ engine }) => engine))]
  return {
    field: 'engine',
    type: 'nominal',
    title: null,
    scale: { domain, range: palette },
    legend: { orient: 'top' },
  }
}

function shadedFaults(run: Run): Layer {
  const values = thin(run.faults).map(({ fromMs, toMs = run.durationMs }) => ({
    from: minutes(fromMs),
    to: minutes(toMs),
  }))
  return {
    data: { values },
    mark: { type: 'rect', color: '#e8b931', opacity: 0.18 },
    encoding: { x: timeAxis(run, 'from'), x2: { field: 'to' } },
  }
}

function panels(runs: readonly Run[], height: number, layers: (run: Run) => Layer[]): TopLevelSpec {
  return {
    vconcat: runs.map((run) => ({
      title: { text: run.engine, anchor: 'start' },
      width,
      height,
      layer: [shadedFaults(run), ...layers(run)],
    })),
    spacing: 10,
  }
}

/** Every block by time and height, joined to its parent. */
export function forkTree(runs: readonly Run[]): TopLevelSpec {
  return panels(runs, 130, (run) => {
    const blocks = new Map(run.blocks.map((block) => [block.id, block]))
    const shown = [false, true].flatMap((lost) =>
      thin(run.blocks.filter(({ canonical }) => canonical !== lost)),
    )
    const values = shown.map((block) => {
      const parent = (block.parent && blocks.get(block.parent)) || block
      return {
        at: minutes(block.seenMs),
        height: block.height,
        parentAt: minutes(parent.seenMs),
        parentHeight: parent.height,
        fate: block.canonical ? 'kept' : 'abandoned',
      }
    })
    const encoding: Encoding = {
      x: timeAxis(run, 'at'),
      y: { field: 'height', type: 'quantitative', title: 'height' },
      color: {
        field: 'fate',
        title: null,
        scale: { domain: ['kept', 'abandoned'], range: ['#2563a8', '#d1453b'] },
        legend: { orient: 'top' },
      },
    }
    return [
      {
        data: { values },
        mark: { type: 'rule', aria: false },
        encoding: { ...encoding, x2: { field: 'parentAt' }, y2: { field: 'parentHeight' } },
      },
      { data: { values }, mark: { type: 'circle', size: 12, opacity: 1, aria: false }, encoding },
    ]
  })
}

/** The share of settled transactions by how long they took, over all seeds. */
export function settlementTimes(all: readonly (readonly Run[])[]): TopLevelSpec {
  const levels = Array.from({ length: 201 }, (_, index) => index / 200)
  const values = all.flatMap((series) =>
    quantiles(
      series.flatMap((run) => run.settlementMs),
      levels,
    ).flatMap((ms, index) =>
      ms === undefined ? [] : { engine: series[0]?.engine, seconds: ms / 1000, share: levels[index] },
    ),
  )
  return {
    width,
    height: 220,
    data: { values },
    mark: { type: 'line', interpolate: 'step-before' },
    encoding: {
      x: { field: 'seconds', type: 'quantitative', title: 'seconds from submission' },
      y: { field: 'share', type: 'quantitative', title: 'settled', axis: { format: '%' } },
      order: { field: 'share' },
      color: byEngine(all.flat()),
    },
  }
}

/** The running count of transactions on the chain that was kept. */
export function throughput(runs: readonly Run[]): TopLevelSpec {
  const values = runs.flatMap(({ engine, blocks }) => {
    let total = 0
    const kept = blocks.filter(({ canonical }) => canonical).sort((one, other) => one.height - other.height)
    return thin(
      kept.map(({ seenMs, transactions }) => {
        total += transactions
        return { engine, at: minutes(seenMs), total }
      }),
    )
  })
  const y = { field: 'total', type: 'quantitative', title: 'transactions' } as const
  const layer = runs.slice(0, 1).flatMap((run): Layer[] => [
    shadedFaults(run),
    {
      data: { values },
      mark: { type: 'line', interpolate: 'step-after' },
      encoding: { x: timeAxis(run, 'at'), y, color: byEngine(runs) },
    },
  ])
  return { width, height: 220, layer }
}

/** Each election's weight beside its quorum, as shares of the total. */
export function voteWeights(runs: readonly Run[]): TopLevelSpec {
  return panels(runs, 90, (run) => {
    const values = thin(run.elections).map(({ atMs, weight, quorum, total, certificateBytes }) => ({
      at: minutes(atMs),
      weight: Number(weight) / Number(total),
      quorum: Number(quorum) / Number(total),
      outcome: certificateBytes === undefined ? 'no certificate' : 'certified',
    }))
    const share = (field: string): Encoding['y'] => ({
      field,
      type: 'quantitative',
      title: 'weight',
      axis: { format: '%' },
      scale: { domainMin: 0 },
    })
    const color: Encoding['color'] = {
      field: 'outcome',
      title: null,
      scale: { domain: ['certified', 'no certificate'], range: ['#2e8b62', '#d1453b'] },
      legend: { orient: 'top' },
    }
    const x = timeAxis(run, 'at')
    return [
      {
        data: { values },
        mark: {
          type: 'line',
          color: '#1c2330',
          strokeWidth: 1,
          strokeDash: [4, 3],
          interpolate: 'step-after',
        },
        encoding: { x, y: share('quorum') },
      },
      {
        data: { values },
        mark: { type: 'circle', size: 22, aria: false },
        encoding: { x, y: share('weight'), color },
      },
    ]
  })
}

/** Megabytes by kind of message, counted once per recipient. */
export function trafficByKind(runs: readonly Run[]): TopLevelSpec {
  const values = runs.flatMap(({ engine, traffic }) =>
    Object.entries(traffic).map(([kind, { bytes }]) => ({ engine, kind, megabytes: bytes / 1e6 })),
  )
  return {
    width: width - 40,
    height: { step: 32 },
    data: { values },
    mark: 'bar',
    encoding: {
      y: { field: 'engine', type: 'nominal', title: null, sort: null },
      x: { field: 'megabytes', type: 'quantitative' },
      color: {
        field: 'kind',
        type: 'nominal',
        title: null,
        scale: { scheme: 'tableau20' },
        legend: { orient: 'top', columns: 7 },
      },
    },
  }
}
