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

/** The best time of each trial in milliseconds, over rounds that take them in turn after one to warm up. */
export async function interleave<K extends string>(
  trials: Record<K, Trial>,
  rounds = 5,
): Promise<Record<K, number>> {
  const best = {} as Record<K, number>
  for (let round = 0; round <= rounds; round++) {
    for (const name of Object.keys(trials) as K[]) {
      const work = await trials[name]()
      const start = performance.now()
      await work()
      const elapsedMs = performance.now() - start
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

/** The cost at ten times `size` against the cost at `size`. Linear work gives 10. `#` in the name is the larger size. */
export async function widthRow(
  name: string,
  size: number,
  trialAt: (size: number) => Trial | Promise<Trial>,
  rounds = 3,
): Promise<Row> {
  const times = await interleave({ ours: await trialAt(10 * size), baseline: await trialAt(size) }, rounds)
  return costRatio({
    name: name.replace('#', (10 * size).toLocaleString('en-US')),
    ...times,
    against: 'a tenth of the size',
  })
}
