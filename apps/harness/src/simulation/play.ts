import { type RunResult, stageScenario } from '@quorate/engine-api/simulator'
import { loadEngine } from '../engines.js'
import type { Job } from './plan.js'

/** A job, and where to count its progress from 0 to `slices`. */
export interface Task {
  readonly job: Job
  readonly progress: Int32Array
}

export const slices = 200

/** Runs one simulation to its end. It is the default export because worker threads start here. */
export default async function play({ job, progress }: Task, onSlice?: () => void): Promise<RunResult> {
  const factory = await loadEngine(job.engine, job.directory)
  const application =
    job.application === undefined
      ? undefined
      : await (await import('../network/load.js')).loadApplication(job.application, job.directory)
  const { net, durationMs } = await stageScenario(factory, job.scenario, {
    ...job.options,
    application,
  }).catch(async (error: unknown) => {
    if (job.source === undefined) throw error
    throw (await import('../scenario/read.js')).openScenario(job.source).locate(error, factory.name)
  })
  for (let slice = 1; slice <= slices; slice++) {
    net.run(Math.floor((durationMs * slice) / slices) - net.elapsedMs)
    Atomics.store(progress, 0, slice)
    onSlice?.()
  }
  return net.result()
}
