import { SettingsError, settingsObject, wholeNumber } from '@quorate/engine-api/settings'
import { type Network, praosSettings, share } from '@quorate/praos'
import { compareFractions } from '@quorate/praos/exact'
import * as v from 'valibot'
import { failureProbabilities } from '../planner/bounds.js'
import { maxCommitteeSize } from '../sortition/ranges.js'

const maxPeriod = 2 ** 24

/** The quorum and what it must withstand. A network has to state these, so they have no defaults. */
export const threatSettings = {
  quorum: share,
  adversary: share,
  failureProbability: v.pipe(
    share,
    v.check(
      (chance) =>
        compareFractions(chance, failureProbabilities.min) >= 0 &&
        compareFractions(chance, failureProbabilities.max) <= 0,
      `expected ${failureProbabilities.words}`,
    ),
  ),
}

/** CIP-140's parameters default to the values that it suggests for mainnet. */
const perasSettings = {
  ...threatSettings,
  /** n */
  committeeSize: wholeNumber(1, maxCommitteeSize),
  /** U */
  roundSlots: v.optional(wholeNumber(1, maxPeriod), 90),
  /** L */
  minBlockAgeSlots: v.optional(wholeNumber(1, maxPeriod), 30),
  /** B */
  boostWeight: v.optional(wholeNumber(1), 15),
  /** A */
  expiryRounds: v.optional(wholeNumber(1, maxPeriod), 300),
  /** R */
  ignoranceRounds: v.optional(wholeNumber(1, maxPeriod), 300),
  /** K */
  cooldownRounds: v.optional(wholeNumber(1, maxPeriod), 780),
}

/** The engine's own settings, once parsed. */
export type PerasSettings = v.InferOutput<v.ObjectSchema<typeof perasSettings, undefined>>

/** The engine's settings together with those of the Praos base. */
export const settingsSchema = settingsObject({ ...praosSettings, ...perasSettings })

/** Refuses periods under which honest nodes could judge one round by different committees. */
export function checkPeriods({ settings, nonceFreezeSlots }: Network<PerasSettings>): void {
  const { minBlockAgeSlots, expiryRounds, roundSlots, epochSlots } = settings
  if (minBlockAgeSlots > nonceFreezeSlots) {
    const reason = `expected at most ${nonceFreezeSlots}, the slots for which the next epoch's nonce is fixed, got ${minBlockAgeSlots}`
    throw new SettingsError('bad-settings', ['minBlockAgeSlots'], reason)
  }
  const reachSlots = (expiryRounds + 1) * roundSlots
  if (reachSlots > epochSlots) {
    const reason = `expected at least (expiryRounds + 1) * roundSlots = ${reachSlots}, so that a block records no certificate from before the previous epoch, got ${epochSlots}`
    throw new SettingsError('bad-settings', ['epochSlots'], reason)
  }
}
