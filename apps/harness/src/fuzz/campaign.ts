import { availableParallelism } from 'node:os'
import type { Crypto, EngineFactory } from '@quorate/engine-api'
import { Tinypool } from 'tinypool'
import { drawScenario } from './draw.js'
import type { Counterexample } from './shrink.js'

/** What to search. */
export interface Campaign {
  /** As `loadEngine` takes it, for the threads. */
  readonly engine: string
  readonly factory: EngineFactory
  readonly firstSeed: number
  readonly seeds: number
  readonly crypto: Crypto
  readonly maxFailures: number
  readonly threads?: number
  /** How long one seed may take before its engine is taken to be stuck. */
  readonly timeoutMs: number
  readonly shrink: boolean
  /** Told what share of the seeds is done. */
  onProgress(share: number): void
}

/** A seed that went wrong. */
export interface Failure extends Counterexample {
  readonly seed: number
}

/** Shrinking plays many scenarios, all of them smaller than the first. */
const shrinkTimeouts = 5

/** Runs a task, or gives `fallback` once its thread has been ended for taking too long. */
async function runWithin<V>(
  pool: Tinypool,
  name: string,
  task: object,
  timeoutMs: number,
  fallback: () => V,
): Promise<V> {
  const signal = AbortSignal.timeout(timeoutMs)
  try {
    return await pool.run(task, { name, signal })
  } catch (error) {
    if (signal.aborted) return fallback()
    throw error
  }
}

/** Gives each thread the next item until there are none. */
async function drain<V>(
  threads: number,
  items: IterableIterator<V>,
  work: (item: V) => Promise<void>,
): Promise<void> {
  const lane = async (): Promise<void> => {
    for (const item of items) await work(item)
  }
  await Promise.all(Array.from({ length: threads }, lane))
}

/**
 * Plays seeds in order on all cores, and shrinks the first failures. It ends at the last of those if there are
 * `maxFailures`, so the outcome does not depend on the number of threads.
 */
export async function runCampaign(campaign: Campaign): Promise<{ seeds: number; failures: Failure[] }> {
  const { engine, factory, firstSeed, seeds, crypto, maxFailures, timeoutMs } = campaign
  const threads = Math.min(seeds, campaign.threads ?? availableParallelism())
  const pool = new Tinypool({
    filename: import.meta.resolve('#fuzz-worker'),
    minThreads: threads,
    maxThreads: threads,
  })
  const found: Failure[] = []
  let done = 0

  function* untried(): IterableIterator<number> {
    for (let offset = 0; offset < seeds && found.length < maxFailures; offset++) yield firstSeed + offset
  }

  function stuck(seed: number): Counterexample {
    const violation = { code: 'timeout', atMs: 0, detail: `the seed did not finish in ${timeoutMs} ms` }
    return { scenario: drawScenario(factory, seed, crypto), violation }
  }

  try {
    await drain(threads, untried(), async (seed) => {
      const task = { engine, seed, crypto }
      const failure = await runWithin<Counterexample | undefined>(pool, 'search', task, timeoutMs, () =>
        stuck(seed),
      )
      if (failure) found.push({ ...failure, seed })
      campaign.onProgress(++done / seeds)
    })
    const failures = found.sort((left, right) => left.seed - right.seed).slice(0, maxFailures)
    await drain(threads, failures.entries(), async ([index, failure]) => {
      if (!campaign.shrink || failure.violation.code === 'timeout') return
      const task = { engine, found: failure }
      const shrunk = await runWithin<Counterexample>(
        pool,
        'simplify',
        task,
        shrinkTimeouts * timeoutMs,
        () => failure,
      )
      failures[index] = { ...shrunk, seed: failure.seed }
    })
    const last = failures[maxFailures - 1]
    return { seeds: last ? last.seed - firstSeed + 1 : seeds, failures }
  } finally {
    await pool.destroy()
  }
}
