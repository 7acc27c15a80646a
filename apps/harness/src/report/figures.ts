import { present } from '@quorate/engine-api/basics'
import { formatDuration, type RunResult, type Violation } from '@quorate/engine-api/simulator'

/** A simulation's result with its seed. */
export type Run = RunResult & { readonly seed: number }

/** The runs of one engine, by seed. Never empty. */
export type Series = readonly Run[]

interface Figure {
  /** Its name in JSON and CSV. */
  readonly key: string
  readonly title: string
  of(run: Run): number | undefined
  show(value: number): string
}

/** The value that the share `level` of some values does not exceed. */
export function quantiles(values: readonly number[], levels: readonly number[]): (number | undefined)[] {
  const sorted = Float64Array.from(values).sort()
  return levels.map((level) => sorted[Math.max(0, Math.ceil(level * sorted.length) - 1)])
}

const median = (values: readonly number[]): number | undefined => quantiles(values, [0.5])[0]
const count = (value: number): string => String(Math.round(value * 10) / 10)
const seconds = (ms: number): string => `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`

function size(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3))
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`
}

const figures: readonly Figure[] = [
  { key: 'height', title: 'Blocks', of: (run) => run.height, show: count },
  { key: 'transactions', title: 'Transactions', of: (run) => run.transactions, show: count },
  {
    key: 'transactionsPerSecond',
    title: 'Transactions a second',
    of: (run) => (1000 * run.transactions) / run.durationMs,
    show: (value) => value.toFixed(2),
  },
  { key: 'inclusionMs', title: 'Time to inclusion', of: (run) => median(run.inclusionMs), show: seconds },
  { key: 'settlementMs', title: 'Time to settlement', of: (run) => median(run.settlementMs), show: seconds },
  {
    key: 'blockSettlementMs',
    title: 'Time for a block to settle',
    of: (run) =>
      median(
        run.blocks.flatMap(({ parent, seenMs, settledMs }) =>
          parent && settledMs !== undefined ? settledMs - seenMs : [],
        ),
      ),
    show: seconds,
  },
  { key: 'deepestReorg', title: 'Deepest reorg', of: (run) => run.deepestReorg, show: count },
  {
    key: 'bytesSent',
    title: 'Bytes sent',
    of: (run) => Object.values(run.traffic).reduce((sum, { bytes }) => sum + bytes, 0),
    show: size,
  },
  {
    key: 'certificateBytes',
    title: 'Certificate size',
    of: (run) => median(run.elections.flatMap((election) => election.certificateBytes ?? [])),
    show: size,
  },
]

function rangeOf(series: Series, figure: Figure): { mean: number; min: number; max: number } | undefined {
  const values = series.flatMap((run) => figure.of(run) ?? [])
  if (values.length === 0) return undefined
  return {
    mean: values.reduce((sum, value) => sum + value) / values.length,
    min: Math.min(...values),
    max: Math.max(...values),
  }
}

function cell(series: Series, figure: Figure): string {
  const range = rangeOf(series, figure)
  if (!range) return '-'
  const [mean, min, max] = [range.mean, range.min, range.max].map(figure.show)
  return min === max ? `${mean}` : `${mean} (${min} to ${max})`
}

function findings(
  series: Series,
  kind: 'violations' | 'outsideAssumptions',
): (Violation & { seed: number })[] {
  return series.flatMap((run) =>
    run[kind].map(({ stack: _stack, ...finding }) => ({ ...finding, seed: run.seed })),
  )
}

/** One column per engine, under a row of their names. */
export function comparisonTable(all: readonly Series[]): string[][] {
  const row = (title: string, show: (first: Run, series: Series) => string | number): string[] => [
    title,
    ...all.map((series) => String(show(present(series[0]), series))),
  ]
  return [
    row('', (run) => run.engine),
    row('Validators', (run) => `${run.validators} of ${run.nodes}`),
    ...figures.map((figure) => row(figure.title, (_first, series) => cell(series, figure))),
    row('Settled means', (run) => (run.finality ? 'final' : `weight ${run.settlementWeight} on top`)),
    row('Violations', (_first, series) => findings(series, 'violations').length),
    row('Crypto', (run) => run.crypto),
  ]
}

/** What to know when reading the table, and everything that went wrong. */
export function notesOn(all: readonly Series[]): string[] {
  const series = present(all[0])
  const { seed, durationMs } = present(series[0])
  const seeds =
    series.length > 1
      ? `seeds ${seed} to ${seed + series.length - 1}: means, with lowest and highest`
      : `seed ${seed}`
  const modelled = all.flat().some(({ crypto }) => crypto === 'modelled')
  return [
    `${formatDuration(durationMs)} simulated, ${seeds}. Times and certificate sizes are medians. Only "final" is true finality.`,
    ...(modelled ? ['Modelled signatures are not real: they cost nothing and prove nothing.'] : []),
    ...all.flatMap((runs) => {
      const { engine } = present(runs[0])
      const explain = ({ code, seed, atMs, node, detail }: Violation & { seed: number }): string =>
        `${code} with seed ${seed} at ${formatDuration(atMs)}${node === undefined ? '' : ` on node ${node}`}: ${detail}`
      return [
        ...new Set(runs.flatMap(({ remarks }) => remarks)),
        ...findings(runs, 'violations').map((finding) => `VIOLATION ${explain(finding)}`),
        ...findings(runs, 'outsideAssumptions').map(
          (finding) => `outside its assumptions (${finding.excuse}): ${explain(finding)}`,
        ),
      ].map((line) => `${engine}: ${line}`)
    }),
  ]
}

const plainFields = ['engine', 'seed', 'nodes', 'validators', 'durationMs', 'crypto', 'finality'] as const
const detailFields = ['submitted', 'digest', 'traffic', 'reports', 'remarks'] as const

function runJson(run: Run): object {
  return Object.fromEntries([
    ...plainFields.map((key) => [key, run[key]]),
    ...figures.map((figure) => [figure.key, figure.of(run) ?? null]),
    ...detailFields.map((key) => [key, run[key]]),
  ])
}

/** The first seed's figures, and every seed's violations. With several seeds, also each run and the ranges. */
export function seriesJson(series: Series): { readonly violations: readonly Violation[] } {
  const intervals = Object.fromEntries(figures.map((figure) => [figure.key, rangeOf(series, figure) ?? null]))
  const json = {
    ...runJson(present(series[0])),
    violations: findings(series, 'violations'),
    outsideAssumptions: findings(series, 'outsideAssumptions'),
    ...(series.length > 1 && { intervals, seeds: series.map(runJson) }),
  }
  return json
}

/** One row per run, under a row of titles. */
export function csvRows(scenario: string, all: readonly Series[]): (string | number)[][] {
  return [
    [
      'scenario',
      'engine',
      'seed',
      'nodes',
      'durationMs',
      ...figures.map(({ key }) => key),
      'finality',
      'violations',
      'crypto',
      'digest',
    ],
    ...all
      .flat()
      .map((run) => [
        scenario,
        run.engine,
        run.seed,
        run.nodes,
        run.durationMs,
        ...figures.map((figure) => figure.of(run) ?? ''),
        String(run.finality),
        run.violations.length,
        run.crypto,
        run.digest,
      ]),
  ]
}
