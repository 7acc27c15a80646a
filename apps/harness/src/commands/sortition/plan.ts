import { resolve } from 'node:path'
import { QuorateError } from '@quorate/engine-api/basics'
import { planCommittees } from '@quorate/fa-sortition/planner'
import { totalStake } from '@quorate/praos/stake'
import { type OutputFile, replaceFile } from '../../cli/files.js'
import { formatTable, printResult } from '../../cli/output.js'
import type { StakeOptions } from '../../stake/options.js'
import { readStake } from '../../stake/read.js'
import { parseShare, parseSizes } from './arguments.js'
import { csvRows, toRecord } from './record.js'
import { advice, introduction, type Study, tables } from './tables.js'

export interface PlanOptions extends StakeOptions {
  readonly size: string
  readonly adversary: string
  readonly offline: string
  readonly failureProbability: string
  readonly quorum?: string
  readonly csv?: string
  readonly report?: string
  readonly json?: boolean
}

function checkPaths({ stake, csv, report }: PlanOptions): void {
  const paths = [stake, csv, report].flatMap((path) => (path === undefined ? [] : resolve(path)))
  if (new Set(paths).size < paths.length) {
    throw new QuorateError('bad-option', '--stake, --csv and --report must name different files')
  }
}

async function renderFiles(study: Study, { csv, report }: PlanOptions): Promise<OutputFile[]> {
  const files: OutputFile[] = []
  if (csv !== undefined)
    files.push({ path: csv, content: (await import('../../report/csv.js')).toCsv(csvRows(study)) })
  if (report !== undefined)
    files.push({ path: report, content: await (await import('./page.js')).renderStudy(study) })
  return files
}

/** `quorate sortition plan`. */
export async function plan(options: PlanOptions): Promise<void> {
  checkPaths(options)
  const sizes = parseSizes(options.size)
  const assumptions = {
    adversary: parseShare('--adversary', options.adversary),
    offline: parseShare('--offline', options.offline),
    failureProbability: parseShare('--failure-probability', options.failureProbability),
    quorum: options.quorum === undefined ? undefined : parseShare('--quorum', options.quorum),
  }
  const { pools } = await readStake(options)
  const study: Study = {
    source: options.stake,
    pools: pools.filter(({ stake }) => stake > 0n).length,
    totalStake: totalStake(pools),
    assumptions,
    failureText: options.failureProbability.trim(),
    plans: planCommittees(pools, sizes, assumptions),
  }
  for (const file of await renderFiles(study, options)) replaceFile(file)
  printResult(options, toRecord(study), () => [
    ...introduction(study),
    ...tables(study).flatMap(({ heading, table, notes }) => ['', heading, ...formatTable(table), ...notes]),
    '',
    ...advice(study),
  ])
}
