import { join } from 'node:path'
import { scratch } from '../../command.js'
import type { Suite } from '../../measure.js'
import { catchUpRows, growthRows } from './catch-up.js'
import { offlineRows } from './offline.js'
import { throughputRows } from './throughput.js'

export const rows: Suite = async function* () {
  for (const part of [throughputRows, catchUpRows, growthRows, offlineRows])
    yield* part(join(scratch(), 'net'))
}
