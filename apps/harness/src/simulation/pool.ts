import { availableParallelism } from 'node:os'
import type { RunResult } from '@quorate/engine-api/simulator'
import { progressBar } from '../cli/progress.js'
import type { Job } from './plan.js'
import play, { slices, type Task } from './play.js'

const redrawMs = 100

/** Runs simulations, several on all cores, with a progress bar on a terminal. Results keep the jobs' order. */
export async function playAll(jobs: readonly Job[]): Promise<RunResult[]> {
  const tasks: Task[] = jobs.map((job) => ({ job, progress: new Int32Array(new SharedArrayBuffer(4)) }))
  const bar = progressBar('Simulating')
  const redraw = (): void =>
    bar.show(
      tasks.reduce((sum, { progress }) => sum + Atomics.load(progress, 0), 0) / (slices * tasks.length),
    )
  const timer = setInterval(redraw, redrawMs)
  try {
    if (tasks.length === 1) return await Promise.all(tasks.map(play))
    const { Tinypool } = await import('tinypool')
    const threads = Math.min(tasks.length, availableParallelism())
    const pool = new Tinypool({
      filename: import.meta.resolve('#play-worker'),
      minThreads: threads,
      maxThreads: threads,
    })
    return await Promise.all(tasks.map((task): Promise<RunResult> => pool.run(task))).finally(() =>
      pool.destroy(),
    )
  } finally {
    clearInterval(timer)
    bar.clear()
  }
}
