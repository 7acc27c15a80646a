import type { Types } from '../chain/model.js'
import type { EngineFactory } from '../engine.js'
import { checkBadBytes } from './bad-bytes.js'
import { checkBatches } from './batches.js'
import { checkCrashes } from './crashes.js'
import { checkArrivalOrder } from './order.js'
import { checkSnapshots } from './snapshots.js'
import { type ConformanceOptions, collect } from './specimen.js'

export type { ConformanceOptions } from './specimen.js'

/** How much each rule tried. */
export interface ConformanceReport {
  readonly blocks: number
  readonly snapshots: number
  readonly damagedInputs: number
  /** Zero for an engine that leaves no signature to `verify`. */
  readonly checks: number
  readonly crashes: number
}

/**
 * Tries an engine against what `Node` relies on, and rejects with a `QuorateError` whose code names the first
 * rule broken. It needs no particular test runner.
 *
 * @example
 * test('conforms', () => checkConformance(myEngine))
 */
export async function checkConformance<T extends Types>(
  factory: EngineFactory<T>,
  options: ConformanceOptions = {},
): Promise<ConformanceReport> {
  const network = { ...options, blockMs: options.blockMs ?? 2000 }
  const specimen = await collect(factory, network)
  return {
    blocks: await checkArrivalOrder(specimen),
    snapshots: await checkSnapshots(specimen),
    damagedInputs: checkBadBytes(specimen),
    checks: await checkBatches(specimen),
    crashes: await checkCrashes(factory, network),
  }
}
