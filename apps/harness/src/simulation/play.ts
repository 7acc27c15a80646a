import { setImmediate } from 'node:timers/promises'
import { type RunResult, stageScenario } from '@quorate/engine-api/simulator'
import { loadEngine } from '../engines.js'
import { FileArchive } from './archive.js'
import { garbageCollector } from './heap.js'
import type { Job } from './plan.js'

/** A job, and where to count its progress from 0 to `slices`. */
export interface Task {
  readonly job: Job
  readonly progress: Int32Array
}

export const slices = 200

/** Runs one simulation to its end. It is the default export because worker threads start here. */
export default async function play({ job, progress }: Task): Promise<RunResult> {
  const factory = await loadEngine(job.engine, job.directory)
  const application =
    job.application === undefined
      ? undefined
      : await (await import('../network/load.js')).loadApplication(job.application, job.directory)
  const collectGarbage = garbageCollector()
  const pause = (): Promise<void> => {
    collectGarbage()
    // Native libraries free what was collected only between turns of the event loop.
    return setImmediate()
  }
  const archive = new FileArchive()
  const { net, durationMs } = await stageScenario(factory, job.scenario, {
    ...job.options,
    application,
    archive,
  }).catch(async (error: unknown) => {
    if (job.source === undefined) throw error
    throw (await import('../scenario/read.js')).openScenario(job.source).locate(error, factory.name)
  })
  const sliceMs = Math.ceil(Math.min(net.engine.blockMs, durationMs / slices))
  try {
    while (net.elapsedMs < durationMs) {
      net.run(Math.min(sliceMs, durationMs - net.elapsedMs))
      Atomics.store(progress, 0, (slices * net.elapsedMs) / durationMs)
      await pause()
    }
    return await net.resultWithPauses(pause)
  } finally {
    archive.close()
  }
}
