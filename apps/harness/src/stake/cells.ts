import { QuorateError } from '@quorate/engine-api/basics'
import { maxStake, type RegisteredKey } from '@quorate/praos/stake'
import { quoted } from './table.js'

/** A whole number in groups of three or none, then decimals that are all zero. */
const formatted = /^\+?(?<whole>\d+|\d{1,3}(?<mark>[,.'’_\s])\d{3}(?:\k<mark>\d{3})*)(?:[.,]0+)?$/

/** The point or comma that some cell uses twice, and that therefore groups thousands in all of them. */
export function findGroupMark(cells: readonly string[]): string | undefined {
  for (const cell of cells) {
    const mark = /^\d{1,3}([.,])\d{3}\1\d{3}/.exec(cell)?.[1]
    if (mark) return mark
  }
  return undefined
}

function whyNoStake(text: string): QuorateError {
  if (text === '') return new QuorateError('bad-stake', 'the stake is empty; write 0 for a pool with none')
  if (/^[-−(]\s*\d/.test(text)) {
    return new QuorateError('negative-stake', `the stake ${quoted(text)} is negative`)
  }
  if (/^\d+([.,]\d+)?e[-+]?\d+$/i.test(text)) {
    return new QuorateError(
      'rounded-stake',
      `the stake ${quoted(text)} has an exponent, so it may have been rounded; export it again with the column as text`,
    )
  }
  return new QuorateError('bad-stake', `expected a stake in whole lovelace, got ${quoted(text)}`)
}

/** Reads a stake exactly. `1,234` and `1.234` are read only with the column's `groupMark`. */
export function parseStake(text: string, groupMark?: string): bigint {
  if (/^\d{1,19}$/.test(text)) return BigInt(text)
  const whole = text.length <= 64 ? formatted.exec(text)?.groups?.whole : undefined
  if (whole === undefined) throw whyNoStake(text)
  const mark = /^\+?\d{1,3}([.,])\d{3}$/.exec(text)?.[1]
  if (mark !== undefined && mark !== groupMark) {
    throw new QuorateError(
      'ambiguous-stake',
      `the stake ${quoted(text)} could have thousands or decimals; write whole lovelace in digits alone`,
    )
  }
  const stake = BigInt((mark ? text : whole).replace(/\D/g, ''))
  if (stake <= maxStake) return stake
  throw new QuorateError('bad-stake', `the stake ${text} is above 2^64 - 1, the most that Cardano can hold`)
}

/** Reads an epoch number, or nothing from an empty cell. */
export function parseEpoch(text: string): number | undefined {
  if (text === '') return undefined
  if (/^\d{1,9}([.,]00?)?$/.test(text)) return Number.parseInt(text, 10)
  throw new QuorateError('bad-epoch', `expected an epoch number, got ${quoted(text)}`)
}

/** The value stays out of the message, since a secret key pasted by mistake would be just such a value. */
function parseHex(name: string, text: string, byteLength: number): Uint8Array {
  const cborHead = `58${byteLength.toString(16)}`
  const spelled = text.replace(/^[0\\]x/i, '')
  const hasHead = spelled.length === 2 * byteLength + cborHead.length && spelled.startsWith(cborHead)
  const digits = hasHead ? spelled.slice(cborHead.length) : spelled
  const isHex = /^[0-9a-f]*$/i.test(digits)
  if (isHex && digits.length === 2 * byteLength) return new Uint8Array(Buffer.from(digits, 'hex'))
  throw new QuorateError(
    'bad-key',
    `expected a ${name} of ${2 * byteLength} hex digits, got ${isHex ? digits.length : 'other characters'}`,
  )
}

/** Reads a voting key, or nothing if both key and proof are empty. Only lengths are checked. */
export function parseKey(publicKey: string, proof: string, epoch: string): RegisteredKey | undefined {
  if (publicKey === '' && proof === '') return undefined
  return {
    publicKey: parseHex('BLS key', publicKey, 96),
    proof: parseHex('proof of possession', proof, 48),
    registeredEpoch: parseEpoch(epoch),
  }
}
