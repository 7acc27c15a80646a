import type { Suite } from '../../measure.js'
import { targetRows } from './targets.js'
import { widthRows } from './width.js'

export const rows: Suite = async function* () {
  yield* targetRows()
  yield* widthRows()
}
