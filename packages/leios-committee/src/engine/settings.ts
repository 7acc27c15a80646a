import { settingsObject, wholeNumber } from '@quorate/engine-api/settings'
import { maxTransactionBytesLimit, parameterUpdates, praosSettings, share } from '@quorate/praos'
import * as v from 'valibot'
import { maxSeats } from '../committee.js'
import { maxUint32 } from '../parameters.js'
import { profileNames } from '../profile.js'

/** The protocol parameters, which `updates` can change between epochs: keys 40 to 44 and 46. */
const parameters = {
  headerMs: wholeNumber(1, maxUint32),
  voteMs: wholeNumber(1, maxUint32),
  diffusionMs: wholeNumber(0, maxUint32),
  committeeSize: wholeNumber(0, maxSeats),
  quorum: share,
  maxEndorserBlockBytes: wholeNumber(0, maxTransactionBytesLimit),
}

export const leiosSettings = settingsObject({
  ...parameters,
  updates: v.optional(parameterUpdates(parameters), []),
  profile: v.optional(v.picklist(profileNames), 'cardano'),
  slotsPerKesPeriod: v.optional(wholeNumber(1, maxUint32), 129_600),
  maxKesEvolutions: v.optional(wholeNumber(1, 65_536), 62),
  ...praosSettings,
})

/** The settings of a Leios network, once parsed. */
export type LeiosSettings = v.InferOutput<typeof leiosSettings>

/** The protocol parameters of one epoch. */
export type Parameters = Pick<LeiosSettings, keyof typeof parameters>
