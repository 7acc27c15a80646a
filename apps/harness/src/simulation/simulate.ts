import { accessSync, constants } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { present } from '@quorate/engine-api/basics'
import { fileError, replaceFile } from '../cli/files.js'
import { formatTable, printRemark, printResult } from '../cli/output.js'
import { comparisonTable, csvRows, notesOn, type Series, seriesJson } from '../report/figures.js'
import type { RunOptions } from './options.js'
import { planJobs } from './plan.js'
import { playAll } from './pool.js'

/** A mistyped folder should not cost a whole simulation. */
function checkFolder(path: string): void {
  try {
    accessSync(dirname(resolve(path)), constants.W_OK)
  } catch (error) {
    throw fileError('write', path, error)
  }
}

/** What `run` does for the engine in its options, and `compare` for several `engines`. */
export async function simulateAndReport(options: RunOptions, engines?: readonly string[]): Promise<void> {
  for (const path of [options.report, options.csv]) if (path !== undefined) checkFolder(path)
  const plan = await planJobs(options, engines)
  const results = await playAll(plan.flat())
  const { name = options.scenario ?? '', description } = present(plan[0]?.[0]).scenario
  const all: Series[] = plan.map((jobs) =>
    jobs.map((job) => ({ ...present(results.shift()), seed: job.options.seed })),
  )
  const json = all.map(seriesJson)
  printResult(options, engines ? { runs: json } : json[0], () => [
    name,
    '',
    ...formatTable(comparisonTable(all)),
    '',
    ...notesOn(all),
  ])
  if (json.some(({ violations }) => violations.length > 0)) process.exitCode = 1
  if (options.csv !== undefined) {
    const { toCsv } = await import('../report/csv.js')
    replaceFile({ path: options.csv, content: toCsv(csvRows(name, all)) })
    printRemark(`Wrote ${options.csv}`)
  }
  if (options.report !== undefined) {
    const { renderRuns } = await import('../report/runs.js')
    replaceFile({ path: options.report, content: await renderRuns(name, description, all) })
    printRemark(`Wrote ${options.report}`)
  }
}
