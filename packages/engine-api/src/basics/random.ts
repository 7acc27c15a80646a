import { sha256 } from '@noble/hashes/sha2.js'
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { uniformInt } from 'pure-rand/distribution/uniformInt'
import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus'
import { packList, viewOf } from './bytes.js'

/** Draws a whole number from 0 up to but not including `bound`, which is at most 2^53. */
export type Random = (bound: number) => number

/** 32 bytes that depend on the seed and the label, and reveal nothing of the seed. Fit for keys. */
export function deriveSeed(seed: Uint8Array, label: string): Uint8Array {
  return sha256(packList([seed, utf8ToBytes(label)]))
}

/** A repeatable stream of draws, for delays and choices. Not fit for keys or coefficients. */
export function seededRandom(seed: Uint8Array, label: string): Random {
  const state = viewOf(deriveSeed(seed, label))
  const generator = xoroshiro128plusFromState([0, 4, 8, 12].map((offset) => state.getInt32(offset)))
  return (bound) => uniformInt(generator, 0, bound - 1)
}
