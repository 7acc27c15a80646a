import type { Suite } from '../../measure.js'
import { commandRows } from './commands.js'
import { targetRows } from './targets.js'
import { widthRows } from './width.js'

export const rows: Suite = async function* () {
  yield* targetRows()
  yield* widthRows()
  yield* commandRows()
}
