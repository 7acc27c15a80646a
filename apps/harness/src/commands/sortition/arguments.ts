import { QuorateError } from '@quorate/engine-api/basics'
import { type Fraction, parseFraction } from '@quorate/fa-sortition/planner'

const maxSizes = 256
const sizeOrRange = /^(\d{1,9})(?:\.\.(\d{1,9})(?::(\d{1,9}))?)?$/

function badOption(option: string, expected: string, text: string): QuorateError {
  return new QuorateError('bad-option', `${option}: expected ${expected}, got ${JSON.stringify(text)}`)
}

/** Reads `500,600` or `500..1200:100`, or a mix, as distinct sizes in rising order. */
export function parseSizes(text: string): number[] {
  const sizes = new Set<number>()
  for (const part of text.split(',')) {
    const [, first, last = first, step = 1] = sizeOrRange.exec(part.trim()) ?? []
    // A leading zero is what a thousands separator leaves, as in 1,000.
    if (!first || first.startsWith('0') || Number(last) < Number(first) || Number(step) < 1) {
      throw badOption('--size', 'sizes from 1 up, such as 500,600 or 500..1200:100', text)
    }
    for (let size = Number(first); size <= Number(last); size += Number(step)) {
      if (sizes.add(size).size > maxSizes)
        throw badOption('--size', `at most ${maxSizes} sizes; give a larger :STEP`, text)
    }
  }
  return [...sizes].sort((left, right) => left - right)
}

/** Reads a share or probability from 0 to 1. */
export function parseShare(option: string, text: string): Fraction {
  const share = parseFraction(text)
  if (share && share.numerator <= share.denominator) return share
  throw badOption(option, 'a value from 0 to 1, such as 1/4, 0.25, 25% or 1e-6', text)
}
