import type { Suite } from '../../measure.js'
import { fastRows, portableRows } from './certificates.js'
import { widthRows } from './width.js'

export const rows: Suite = async function* () {
  yield* fastRows()
  yield* portableRows()
  yield* widthRows()
}
