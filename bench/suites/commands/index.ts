// Whole processes of `quorate`, on an input of ten times a size against one of that size.
import { randomBytes } from 'node:crypto'
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { quorate, scratch } from '../../command.js'
import { type Suite, type Trial, widthRow } from '../../measure.js'
import { families } from './families.js'

/** Most commands never replace a file, so each run has a new name for `OUT`. */
function running(line: string, folder: string): Trial {
  return () => {
    const words = line.replace('OUT', randomBytes(8).toString('hex')).split(' ')
    return () => quorate(words, folder)
  }
}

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
