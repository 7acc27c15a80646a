import type { DevnetOptions } from '@quorate/engine-api'
import { parseSettings } from '@quorate/engine-api/settings'
import type { DevnetBase } from '@quorate/praos'
import { formatPercent } from '@quorate/praos/exact'
import * as v from 'valibot'
import { rankVoters, splitRanked } from '../sortition/split.js'
import { isSafe, sizeForAll, smallestSafeSize } from './safety.js'
import { threatSettings } from './settings.js'

const defaultThreat = { quorum: '3/4', adversary: '1/4', failureProbability: '1e-6' }
/** However fast blocks come, votes and blocks need this long to spread and be verified. */
const minRoundMs = 1000
const minBlockAgeMs = 250
const expiryRounds = 4

/** Rounds of two blocks' time, and a cool-down of a few rounds, so that a short run shows a whole one. */
function choosePeriods({ slotMs, slotsPerBlock, epochSlots }: DevnetBase): object {
  const roundSlots = Math.max(2 * slotsPerBlock, Math.ceil(minRoundMs / slotMs))
  return {
    roundSlots,
    minBlockAgeSlots: Math.ceil(Math.max(slotsPerBlock / 2, minBlockAgeMs / slotMs)),
    // Under the eight blocks that are made in `expiryRounds`, so that a chain can outgrow a bad boost in that time.
    boostWeight: 5,
    expiryRounds,
    ignoranceRounds: expiryRounds,
    cooldownRounds: expiryRounds + 2,
    epochSlots: Math.max(epochSlots, (expiryRounds + 1) * roundSlots),
  }
}

function chooseSize(
  { pools }: DevnetBase,
  options: DevnetOptions,
): { committeeSize: number; remarks: string[] } {
  const threat = parseSettings(v.object(threatSettings), { ...defaultThreat, ...options.settings })
  const ranked = rankVoters(pools)
  const wanted = options.committeeSize
  const granted = wanted !== undefined && isSafe(splitRanked(ranked, wanted), threat)
  const committeeSize = granted ? wanted : (smallestSafeSize(ranked, threat) ?? sizeForAll(ranked))
  if (granted || options.settings?.committeeSize !== undefined) return { committeeSize, remarks: [] }
  const against = `safe against ${formatPercent(threat.adversary)} of the stake at a quorum of ${formatPercent(threat.quorum)}`
  const remarks = wanted === undefined ? [] : [`A committee of ${wanted} is not ${against}.`]
  if (committeeSize === sizeForAll(ranked)) {
    remarks.push(
      `Every pool has a persistent seat: no lottery among these pools (${ranked.length}) is ${against}.`,
    )
  } else if (wanted !== undefined) remarks.push(`The committee has ${committeeSize} seats instead.`)
  return { committeeSize, remarks }
}

/** The engine's settings for a new network, with the smallest committee that is safe. */
export function devnet(base: DevnetBase, options: DevnetOptions): { settings: object; remarks: string[] } {
  const { committeeSize, remarks } = chooseSize(base, options)
  return { settings: { ...defaultThreat, committeeSize, ...choosePeriods(base) }, remarks }
}
