// The rules of CIP-140, "Rules for voting in a round" and "Block creation", on plain facts.
import type { PerasSettings } from './settings.js'

/** What a party knows when a round begins. */
export interface Outlook {
  readonly round: number
  /** The round of the newest certificate known, cert'. */
  readonly seenRound: number
  /** Whether that certificate arrived before its round ended. */
  readonly seenInTime: boolean
  /** Whether the block to vote for is the one that it certifies, or a descendant. */
  readonly extendsSeen: boolean
  /** The round of the newest certificate on the preferred chain, cert*. */
  readonly recordedRound: number
}

/** Why a party may not vote. */
export type Abstention = 'no-certificate' | 'late-certificate' | 'other-fork'

/** `undefined` if VR-1 or VR-2 lets a party vote, and otherwise the part of VR-1 that fails. */
export function abstention(
  { round, seenRound, seenInTime, extendsSeen, recordedRound }: Outlook,
  { ignoranceRounds, cooldownRounds }: Pick<PerasSettings, 'ignoranceRounds' | 'cooldownRounds'>,
): Abstention | undefined {
  const healed = round >= seenRound + ignoranceRounds
  if (healed && round > recordedRound && (round - recordedRound) % cooldownRounds === 0) return undefined
  if (seenRound !== round - 1) return 'no-certificate'
  if (!seenInTime) return 'late-certificate'
  return extendsSeen ? undefined : 'other-fork'
}

/** Why a block of `round` may not record a certificate. These are the conditions that others can check. */
export function recordingFault(
  { round, seenRound, recordedRound }: Pick<Outlook, 'round' | 'seenRound' | 'recordedRound'>,
  { expiryRounds }: Pick<PerasSettings, 'expiryRounds'>,
): 'future-certificate' | 'expired-certificate' | 'superseded-certificate' | undefined {
  if (seenRound > round) return 'future-certificate'
  if (round > seenRound + expiryRounds) return 'expired-certificate'
  return seenRound > recordedRound ? undefined : 'superseded-certificate'
}
