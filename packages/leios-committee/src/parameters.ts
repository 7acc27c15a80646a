import { QuorateError, type Verdict } from '@quorate/engine-api/basics'
import { type CborReader, decodeCbor } from '@quorate/praos/cbor'
import { divideUp, type Fraction } from '@quorate/praos/exact'

/** The periods of linear Leios (CIP-164), which are protocol parameters 40, 41 and 42. */
export interface Timing {
  /** L_hdr, within which a header reaches everyone. */
  readonly headerMs: number
  /** L_vote, for which voting is open. */
  readonly voteMs: number
  /** L_diff, the further time for the endorser block to spread. */
  readonly diffusionMs: number
}

/** The Leios fields of a `protocol_param_update`: `size` is key 43 and `quorum` key 44. */
export interface ParameterUpdate extends Partial<Timing> {
  readonly size?: number
  readonly quorum?: Fraction
}

/** The fields of the Shelley genesis that bound a key's age. */
export interface KesSchedule {
  readonly slotsPerKesPeriod: number
  readonly maxKesEvolutions: number
  readonly epochLength: number
}

/** `maxKeyAgeEpochs` of mainnet's genesis. */
export const mainnetMaxKeyAgeEpochs = 21

export const maxUint16 = 0xffff
export const maxUint32 = 0xffff_ffff
export const rationalTag = 30

/** Returns a caller's whole number, or throws `bad-parameter` with its name and range. */
export function checkWhole(
  name: string,
  value: number,
  min: number,
  max: number = Number.MAX_SAFE_INTEGER,
): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value
  const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`
  throw new QuorateError('bad-parameter', `${name}: expected a whole number ${range}, got ${value}`)
}

/** Returns a caller's fraction, or throws `bad-parameter` unless it is from 0 to 1. */
export function checkShare(name: string, share: Fraction): Fraction {
  const { numerator, denominator } = share ?? {}
  const exact = typeof numerator === 'bigint' && typeof denominator === 'bigint'
  if (exact && denominator > 0n && numerator >= 0n && numerator <= denominator) return share
  const actual = exact ? `${numerator}/${denominator}` : String(share)
  throw new QuorateError(
    'bad-parameter',
    `${name}: expected a fraction of bigints from 0 to 1, got ${actual}`,
  )
}

/** For how many epochs a voting key counts: a KES key's life, rounded up, and two epochs of activation. */
export function maxKeyAgeEpochs({ slotsPerKesPeriod, maxKesEvolutions, epochLength }: KesSchedule): number {
  const lifeSlots =
    BigInt(checkWhole('slotsPerKesPeriod', slotsPerKesPeriod, 1)) *
    BigInt(checkWhole('maxKesEvolutions', maxKesEvolutions, 1))
  return Number(divideUp(lifeSlots, BigInt(checkWhole('epochLength', epochLength, 1)))) + 2
}

/** The fewest slots from an announcing block to the block that certifies it: 3 L_hdr + L_vote + L_diff. */
export function certificateGapSlots({ headerMs, voteMs, diffusionMs }: Timing, slotMs: number): number {
  const gapMs =
    3 * checkWhole('headerMs', headerMs, 0, maxUint32) +
    checkWhole('voteMs', voteMs, 0, maxUint32) +
    checkWhole('diffusionMs', diffusionMs, 0, maxUint32)
  return Number(divideUp(BigInt(gapMs), BigInt(checkWhole('slotMs', slotMs, 1))))
}

/** Cardano's `unit_interval`. */
export function readUnitInterval(cbor: CborReader): Fraction {
  cbor.tag(rationalTag)
  return cbor.array(() => {
    const share = { numerator: cbor.bigUint(), denominator: cbor.bigUint() }
    return share.denominator > 0n && share.numerator <= share.denominator
      ? share
      : cbor.fail('a fraction from 0 to 1')
  })
}

/** Reads the Leios fields of a Dijkstra `protocol_param_update`, and passes over its other keys. */
export function decodeParameterUpdate(bytes: Uint8Array): Verdict<ParameterUpdate> {
  const read = (cbor: CborReader): ParameterUpdate => {
    const update: { -readonly [Name in keyof ParameterUpdate]: ParameterUpdate[Name] } = {}
    const seen = new Set<number>()
    cbor.entries(() => {
      const key = cbor.uint()
      if (seen.has(key)) cbor.fail(`key ${key} only once`)
      seen.add(key)
      if (key === 40) update.headerMs = cbor.uint(maxUint32)
      else if (key === 41) update.voteMs = cbor.uint(maxUint32)
      else if (key === 42) update.diffusionMs = cbor.uint(maxUint32)
      else if (key === 43) update.size = cbor.uint(maxUint16)
      else if (key === 44) update.quorum = readUnitInterval(cbor)
      else cbor.skip()
    })
    return update
  }
  return decodeCbor(bytes, 'malformed-parameters', read, { lenient: true })
}
