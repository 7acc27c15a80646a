// A suite of its own, as it takes about a minute and 700 MB of temporary disk space.
import { spawnSync } from 'node:child_process'
import { closeSync, openSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { loadRules } from '@quorate/clique'
import { assert } from '@quorate/engine-api/basics'
import { bin, reportPeak, scratch } from '../command.js'
import { costRatio, type Suite } from '../measure.js'
import { freshSigners, generateChain, period } from './clique/chains.js'

/** The shorter chain is the first file alone. */
async function writeChain(tenth: string, rest: string): Promise<void> {
  const rules = await loadRules({ period })
  const files = [openSync(tenth, 'w'), openSync(rest, 'w')] as const
  let number = 0
  for (const header of generateChain(rules, freshSigners(rules, 7), 1_000_000))
    writeSync(files[number++ <= 100_000 ? 0 : 1], header)
  for (const file of files) closeSync(file)
}

function audit(files: readonly string[], headNumber: number): { ms: number; megabytes: number } {
  const words = ['clique', 'audit', ...files, '--period', String(period), '--threads', '2', '--json']
  const start = performance.now()
  const { stdout, stderr } = spawnSync(process.execPath, ['--import', reportPeak, bin, ...words], {
    encoding: 'utf8',
  })
  assert(JSON.parse(stdout).headNumber === headNumber, 'the audit reached the head')
  return { ms: performance.now() - start, megabytes: (Number(stderr) * 1024) / 1e6 }
}

export const rows: Suite = async function* () {
  const folder = scratch()
  const files = [join(folder, 'tenth.rlp'), join(folder, 'rest.rlp')] as const
  await writeChain(...files)
  const tenth = audit(files.slice(0, 1), 100_000)
  const whole = audit(files, 1_000_000)
  yield costRatio(
    {
      name: 'clique: audit of 1,000,000 headers',
      ours: whole.ms,
      baseline: tenth.ms,
      against: '100,000 headers',
    },
    11,
  )
  yield costRatio(
    {
      name: 'clique: audit of 1,000,000 headers, peak memory',
      ours: whole.megabytes,
      baseline: 400,
      unit: 'MB',
      against: 'the limit',
    },
    1,
  )
}
