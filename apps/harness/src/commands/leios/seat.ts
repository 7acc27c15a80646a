import {
  activationEpochs,
  explainKeyless,
  findStanding,
  parsePoolId,
  type Standing,
} from '@quorate/leios-committee/rules'
import { formatFraction, fraction } from '@quorate/praos/exact'
import { poolIdToBech32 } from '@quorate/praos/stake'
import { printResult } from '../../cli/output.js'
import { loadBlsFor, readEpoch, remarkOnGaps } from './epoch.js'
import type { SeatingOptions } from './options.js'
import { labelled, withShare } from './output.js'

function describeDistance({ rank, seatCount, stakeToSpare, stakeNeeded }: Standing): string {
  const count = Math.abs(seatCount - 1 - rank)
  const places = count === 1 ? '1 place' : `${count} places`
  if (stakeNeeded !== undefined) return `${places} below the last seat; it needs ${stakeNeeded} more`
  return `${count === 0 ? 'it has' : `${places} above`} the last seat; it can lose ${stakeToSpare} and stay seated`
}

function describeRenewal(renewByEpoch: number, epoch = 0): string {
  return epoch <= renewByEpoch
    ? `register a new key in epoch ${renewByEpoch} or before`
    : `overdue: a key registered now counts from epoch ${epoch + activationEpochs}`
}

export async function seat(options: SeatingOptions & { readonly pool: string }): Promise<void> {
  const poolId = parsePoolId(options.pool.trim())
  const epoch = await readEpoch(options)
  const { pools, rules } = epoch
  const own = pools.filter((pool) => pool.poolId === poolId)
  const standing = findStanding(await loadBlsFor(own, options), pools, { ...rules, poolId })
  const { publicKey, ...fields } = standing
  const { seat, seatCount, stake, totalStake, keyless, lastEpoch } = standing
  remarkOnGaps(epoch, options)
  // The next key must be active in the epoch after the last one.
  const renewByEpoch = publicKey && lastEpoch !== undefined ? lastEpoch + 1 - activationEpochs : undefined
  const result = {
    ...fields,
    seated: seat !== undefined,
    seat: seat ?? null,
    weight: seat === undefined ? 0n : stake,
    share: formatFraction(fraction(stake, totalStake)),
    keyed: keyless === undefined,
    renewByEpoch,
  }
  printResult(options, result, () =>
    labelled({
      Pool: `${poolId} (${poolIdToBech32(poolId)})`,
      Seat: seat === undefined ? `none of the ${seatCount}` : `${seat}, of seats 0 to ${seatCount - 1}`,
      [seat === undefined ? 'Stake' : 'Weight']: withShare(stake, totalStake),
      'Cut-off': `${standing.cutOffStake}`,
      Distance: describeDistance(standing),
      Key: keyless ? `unusable: ${explainKeyless(standing, options.profile)}` : 'valid',
      'Last epoch': publicKey && (lastEpoch ?? 'unknown, since the epoch of registration is not given'),
      Renewal: renewByEpoch === undefined ? undefined : describeRenewal(renewByEpoch, rules.epoch),
    }),
  )
}
