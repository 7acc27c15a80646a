import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Suite } from '../../measure.js'
import { catchUpRows, growthRows } from './catch-up.js'
import { throughputRows } from './throughput.js'

export const rows: Suite = async function* () {
  const folder = mkdtempSync(join(tmpdir(), 'quorate-bench-'))
  try {
    yield* throughputRows(join(folder, 'throughput'))
    yield* catchUpRows(join(folder, 'catch-up'))
    yield* growthRows(join(folder, 'growth'))
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}
