// Whole processes of `quorate`, on an input of ten times a size against one of that size.
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { running, scratch } from '../../command.js'
import { type Suite, type Trial, widthRow } from '../../measure.js'
import { families } from './families.js'

export const rows: Suite = async function* () {
  const root = scratch()
  for (const { unit, size, crypto, write, lines } of families) {
    const [small, large] = [mkdtempSync(join(root, 'small-')), mkdtempSync(join(root, 'large-'))]
    await write?.(small, size)
    await write?.(large, 10 * size)
    const [option, backEnd] = crypto ? [` --crypto ${crypto}`, `, ${crypto}`] : ['', '']
    for (const name of Object.keys(lines(size))) {
      const trialAt = (at: number): Trial =>
        running(`${lines(at)[name]}${option}`, at === size ? small : large)
      yield widthRow(`quorate ${name}, # ${unit}${backEnd}`, size, trialAt, 1)
    }
  }
}
