import { encodeUint64, present, seededRandom } from '../basics/index.js'
import type { Types } from '../chain/model.js'
import type { EngineFactory } from '../engine.js'
import type { Effect } from '../replica.js'
import { simulate } from '../simulator/index.js'
import { amend, type ConformanceOptions, demand, demandNoViolation } from './specimen.js'

const blocks = 40
const maxCrashes = 200
/** From before the effect's write is confirmed until after its message has arrived. */
const delaysMs = [0, 0, 1, 3, 5, 8, 60]
/** The other kinds leave nothing behind that a crash could lose. */
const lasting: readonly Effect['kind'][] = ['save', 'send', 'import', 'build', 'validate']

/** Nodes that crash at one effect after another, and restart at once, never sign twice. Returns the crashes. */
export async function checkCrashes<T extends Types>(
  factory: EngineFactory<T>,
  options: ConformanceOptions,
): Promise<number> {
  const random = seededRandom(encodeUint64(options.seed ?? 1), 'crashes')
  const struck: unknown[] = []
  const watched = amend(factory, (engine) => ({
    start(start) {
      const replica = engine.start(start)
      return {
        step(input, chain, nowMs) {
          const step = replica.step(input, chain, nowMs)
          if (start.keys && step.effects.some(({ kind }) => lasting.includes(kind)) && random(3) === 0)
            struck.push(start.keys)
          return step
        },
      }
    },
  }))
  const net = await simulate(watched, options)
  const { blockMs } = net.engine
  // A restart loses the mempool, so that a block made again differs from the first.
  net.load(20_000 / blockMs)
  let crashes = 0
  while (net.elapsedMs < blocks * blockMs && crashes < maxCrashes) {
    net.run(1)
    if (struck.length === 0) continue
    const node = net.keys.indexOf(struck[random(struck.length)])
    net.run(present(delaysMs[random(delaysMs.length)])).restart(node)
    struck.length = 0
    crashes++
  }
  demandNoViolation(net.run(2 * blockMs))
  demand(crashes > 0, 'no-progress', `no replica had an effect in the time of ${blocks} blocks`)
  return crashes
}
