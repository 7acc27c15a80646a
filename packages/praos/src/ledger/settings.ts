import { amount, hexDigits, settingsObject, wholeNumber } from '@quorate/engine-api/settings'
import * as v from 'valibot'
import { keyBytes, signatureBytes } from '../bls/index.js'
import { type Fraction, parseFraction } from '../exact/index.js'
import { maxStake } from '../stake/index.js'

/** The most pools that a registry holds, which is also the largest Leios committee. */
export const maxPools = 65_536

/** The most that a limit on the transactions of a block or blob can be. The rest of a message must fit too. */
export const maxTransactionBytesLimit = 3 * 2 ** 20

/** A fraction above 0 and at most 1, written as `3/4`, `0.75` or `75%` and read exactly. */
export const share: v.GenericSchema<string | number, Fraction> = v.pipe(
  v.union([v.string(), v.number()]),
  v.rawTransform(({ dataset, addIssue, NEVER }) => {
    const value = parseFraction(String(dataset.value))
    if (value && value.numerator > 0n && value.numerator <= value.denominator) return value
    addIssue({
      message: ({ received }) => `expected a share above 0 and at most 1, such as 3/4, got ${received}`,
    })
    return NEVER
  }),
)

/** One pool's stake. */
export const stakeAmount: v.GenericSchema<string | number, bigint> = v.pipe(
  amount,
  v.maxValue(maxStake, ({ received }) => `expected a stake below 2^64, got ${received}`),
)

const genesisPool = settingsObject({
  poolKey: hexDigits(keyBytes),
  stake: stakeAmount,
  votingKey: v.optional(settingsObject({ publicKey: hexDigits(keyBytes), proof: hexDigits(signatureBytes) })),
})

/** The base's settings, to spread into an engine's `settingsObject`. The README explains each. */
export const praosSettings = {
  startMs: wholeNumber(0, 2 ** 48),
  slotMs: wholeNumber(1, 3_600_000),
  epochSlots: wholeNumber(5, 2 ** 24),
  activeSlotCoefficient: share,
  slotsPerDraw: v.optional(wholeNumber(1, 100), 1),
  settlementWeight: wholeNumber(1),
  maxBlockBytes: v.optional(wholeNumber(1, maxTransactionBytesLimit), 90_112),
  selfDeclaredStake: v.optional(v.boolean(), false),
  pools: v.pipe(v.array(genesisPool), v.maxLength(maxPools)),
}

/** `praosSettings` once parsed. */
export type PraosSettings = v.InferOutput<v.ObjectSchema<typeof praosSettings, undefined>>

/** New values for some protocol parameters, in force from the start of `epoch`. */
export type ParameterUpdate<V> = Partial<V> & { readonly epoch: number }

/** The schema of a list of updates to these parameters, in rising order of epoch. */
export function parameterUpdates<E extends v.ObjectEntries>(
  parameters: E,
): v.GenericSchema<unknown, readonly ParameterUpdate<v.InferOutput<v.ObjectSchema<E, undefined>>>[]> {
  const optional = Object.entries(parameters).map(
    ([name, schema]) => [name, v.exactOptional(schema)] as const,
  )
  const updates = v.pipe(
    v.array(settingsObject({ ...Object.fromEntries(optional), epoch: wholeNumber(1) })),
    v.check(
      (list) => list.every(({ epoch }, index) => epoch > (list[index - 1]?.epoch ?? 0)),
      'expected each update to name a later epoch than the one before',
    ),
  )
  // The compiler cannot follow the entries through `fromEntries`.
  return updates as v.GenericSchema as ReturnType<typeof parameterUpdates<E>>
}

/** The parameters in force in an epoch. */
export function parametersIn<V extends object>(
  epoch: number,
  initial: V,
  updates: readonly ParameterUpdate<NoInfer<V>>[],
): V {
  const parameters = { ...initial }
  for (const { epoch: from, ...values } of updates) if (from <= epoch) Object.assign(parameters, values)
  return parameters
}
