import { randomInt } from 'node:crypto'
import { simulate } from '@quorate/engine-api/simulator'
import { engineNames, loadEngine } from '../../../apps/harness/src/engines.js'
import { interleave, type Suite, speedUp, type Trial } from '../../measure.js'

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
}
