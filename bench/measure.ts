/** One figure beside its peer or floor, both measured in the same run. */
export interface Row {
  readonly name: string
  readonly ours: number
  readonly baseline: number
  readonly unit: string
  /** What `baseline` is. */
  readonly against: string
  /** With a target of `>=`, how many times better than the baseline; otherwise `ours / baseline`. */
  readonly ratio: number
  readonly bound?: '>=' | '<='
  readonly target?: number
  readonly met?: boolean
}

/** What each file of `suites/` exports as `rows`. */
export type Suite = () => AsyncIterable<Row>

/** Does one round's set-up, untimed, and returns the work to time. Fresh inputs keep a cold path cold. */
export type Trial = () => (() => unknown) | Promise<() => unknown>

async function timeOnce(trial: Trial): Promise<number> {
  const work = await trial()
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** The best time of each trial in milliseconds, over rounds that take them in turn after one to warm up. */
export async function interleave<K extends string>(
  trials: Record<K, Trial>,
  rounds = 5,
): Promise<Record<K, number>> {
  const best = {} as Record<K, number>
  for (let round = 0; round <= rounds; round++) {
    for (const name of Object.keys(trials) as K[]) {
      const elapsedMs = await timeOnce(trials[name])
      best[name] = round <= 1 ? elapsedMs : Math.min(best[name], elapsedMs)
    }
  }
  return best
}

/** Two costs, in milliseconds unless `unit` says otherwise. */
interface Costs {
  readonly name: string
  readonly ours: number
  readonly baseline: number
  readonly against: string
  readonly unit?: string
}

/** A row whose ratio is how many times faster we are, and should be at least `target`. */
export function speedUp(costs: Costs, target?: number): Row {
  const ratio = costs.baseline / costs.ours
  return {
    unit: 'ms',
    ...costs,
    ratio,
    bound: '>=',
    ...(target !== undefined && { target, met: ratio >= target }),
  }
}

/** A row whose ratio is our cost in units of the baseline, and should be at most `target`. */
export function costRatio(costs: Costs, target?: number): Row {
  const ratio = costs.ours / costs.baseline
  return {
    unit: 'ms',
    ...costs,
    ratio,
    bound: '<=',
    ...(target !== undefined && { target, met: ratio <= target }),
  }
}

/** The mean of as many runs as fill `spanMs`, and of ten at most. */
async function meanOver(spanMs: number, trial: Trial): Promise<number> {
  let [totalMs, runs] = [0, 0]
  do totalMs += await timeOnce(trial)
  while (++runs < 10 && totalMs < spanMs)
  return totalMs / runs
}

/** A row's name with `size` in place of its `#`. */
export function withSize(name: string, size: number): string {
  return name.replace('#', size.toLocaleString('en-US'))
}

/**
 * The cost at ten times `size` against the cost at `size`. Linear work gives 10. `#` in the name is the larger size.
 * The best short run would be one that met no garbage collection, which a long run cannot avoid, so each
 * round times both sizes for about as long.
 */
export async function widthRow(
  name: string,
  size: number,
  trialAt: (size: number) => Trial | Promise<Trial>,
  rounds = 3,
): Promise<Row> {
  const [large, small] = [await trialAt(10 * size), await trialAt(size)]
  await timeOnce(large)
  await timeOnce(small)
  let [ours, baseline] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY]
  for (let round = 0; round < rounds; round++) {
    const largeMs = await timeOnce(large)
    ours = Math.min(ours, largeMs)
    baseline = Math.min(baseline, await meanOver(largeMs, small))
  }
  return costRatio({ name: withSize(name, 10 * size), ours, baseline, against: 'a tenth of the size' })
}
