import { randomInt } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { simulate } from '@quorate/engine-api/simulator'
import { engineNames, loadEngine } from '../../../apps/harness/src/engines.js'
import { scratch } from '../../command.js'
import { costRatio, interleave, type Row, type Suite, speedUp, type Trial } from '../../measure.js'
import { measureRun } from './process.js'

const minuteMs = 60_000

/** From making the keys to the checkers' verdict, with real signatures. */
function unitTest(name: string, nodes: number, duration: string, sharing = true): Trial {
  return async () => {
    const factory = await loadEngine(name)
    return async () => {
      const net = await simulate(factory, { nodes, sharing, seed: randomInt(2 ** 32) })
      const [violation] = net.run(duration).violations()
      if (violation) throw new Error(`${name}, seed ${net.seed}: ${violation.detail}`)
    }
  }
}

/** Whole processes with no load, since the virtual disks would hold every transaction in memory. */
function* tenTimesAsLong(engine: string): Iterable<Row> {
  const idle = join(scratch(), 'idle.yaml')
  writeFileSync(idle, 'nodes: 4\n')
  const run = (duration: string) =>
    measureRun(['--engine', engine, '--scenario', idle, '--duration', duration])
  const [short, long] = [run('10m'), run('100m')]
  const [name, against] = [`run ${engine}, 4 idle nodes, 100 minutes`, '10 minutes']
  yield costRatio({ name: `${name}: time`, ours: long.ms, baseline: short.ms, against }, 11)
  yield costRatio(
    { name: `${name}: memory`, ours: long.megabytes, baseline: short.megabytes, against, unit: 'MB' },
    1.5,
  )
}

export const rows: Suite = async function* () {
  for (const engine of engineNames) {
    const { ours } = await interleave({ ours: unitTest(engine, 4, '10m') }, 2)
    const name = `simulate ${engine}, 4 nodes, 10 minutes`
    yield speedUp({ name, ours, baseline: 10 * minuteMs, against: 'real time' }, 300)
  }
  const times = await interleave(
    { ours: unitTest('admission', 10, '2m'), baseline: unitTest('admission', 10, '2m', false) },
    1,
  )
  yield speedUp({
    name: 'simulate admission, 10 nodes that share their work',
    ...times,
    against: 'no sharing',
  })
  for (const engine of engineNames) yield* tenTimesAsLong(engine)
}
