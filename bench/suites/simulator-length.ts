// Whole processes of `quorate run` in its standard scenario, against a tenth of the simulated time.
import { engineNames } from '../../apps/harness/src/engines.js'
import { costRatio, type Row, type Suite } from '../measure.js'
import { measureRun } from './simulator/process.js'

function* tenTimesAsLong(engine: string, nodes: number, minutes: number): Iterable<Row> {
  const run = (length: number) =>
    measureRun(['--engine', engine, '--nodes', String(nodes), '--duration', `${length}m`])
  const [short, long] = [run(minutes), run(10 * minutes)]
  const [name, against] = [`run ${engine}, ${nodes} nodes, ${10 * minutes} minutes`, `${minutes} minutes`]
  yield costRatio({ name: `${name}: time`, ours: long.ms, baseline: short.ms, against }, 11)
  yield costRatio(
    { name: `${name}: memory`, ours: long.megabytes, baseline: short.megabytes, against, unit: 'MB' },
    1.5,
  )
}

/** First the size of a unit test, then the command's default size. */
export const rows: Suite = async function* () {
  for (const engine of engineNames) yield* tenTimesAsLong(engine, 4, 10)
  for (const engine of engineNames) yield* tenTimesAsLong(engine, 40, 20)
}
