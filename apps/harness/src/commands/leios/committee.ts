import { type Assessment, assessCommittee, type Fraction } from '@quorate/leios-committee/rules'
import { formatFraction, formatPercent } from '@quorate/praos/exact'
import { formatTable, printResult } from '../../cli/output.js'
import { loadBlsFor, readEpoch } from './epoch.js'
import type { CommitteeOptions } from './options.js'
import { labelled, withShare } from './output.js'

interface Options extends CommitteeOptions {
  readonly offline: Fraction
  readonly seats?: boolean
}

function summarise(assessment: Assessment, poolCount: number, offline: Fraction): string[] {
  const { committee, headroom, toleratedOffline, smallestSize, smallestSizeWithOffline } = assessment
  const { seats, keys, totalStake, seatedStake, keyedStake, quorum, quorumStake } = committee
  const away = `${formatPercent(offline)} offline`
  return labelled({
    Seats: `${seats.length} of ${poolCount} pools, ${keys.length} with a usable key`,
    'Total stake': totalStake,
    'Seated stake': withShare(seatedStake, totalStake),
    'Keyed stake': withShare(keyedStake, totalStake),
    [`Quorum of ${formatFraction(quorum)}`]: quorumStake,
    [`Headroom, ${away}`]: withShare(headroom, totalStake),
    'Can be offline': toleratedOffline && `${formatPercent(toleratedOffline, 2, 'down')} of the voting stake`,
    'Smallest size': smallestSize ?? 'none',
    [`Smallest size, ${away}`]: smallestSizeWithOffline ?? 'none',
  })
}

function listSeats({ committee }: Assessment): string[] {
  const rows = committee.seats.map(({ index, poolId, stake, keyless, lastEpoch }) => [
    index,
    poolId,
    stake,
    keyless ?? 'valid',
    lastEpoch ?? '',
  ])
  return [...formatTable([['Seat', 'Pool', 'Stake', 'Key', 'Last epoch'], ...rows]), '']
}

export async function committee(options: Options): Promise<void> {
  const { quorum, offline, profile } = options
  const { pools, rules } = await readEpoch(options)
  const assessment = assessCommittee(await loadBlsFor(pools, options), pools, { ...rules, quorum, offline })
  const { committee, toleratedOffline, findings } = assessment
  if (findings.some(({ level }) => level === 'error')) process.exitCode = 1
  const result = {
    profile,
    epoch: rules.epoch,
    pools: pools.length,
    totalStake: committee.totalStake,
    seatedStake: committee.seatedStake,
    keyedStake: committee.keyedStake,
    quorum: formatFraction(quorum),
    quorumStake: committee.quorumStake,
    offline: formatFraction(offline),
    headroom: assessment.headroom,
    toleratedOffline: toleratedOffline ? formatFraction(toleratedOffline) : null,
    smallestSize: assessment.smallestSize ?? null,
    smallestSizeWithOffline: assessment.smallestSizeWithOffline ?? null,
    findings,
    seats: committee.seats.map(({ index, poolId, stake, keyless, lastEpoch }) => ({
      seat: index,
      poolId,
      stake,
      keyed: keyless === undefined,
      keyless,
      lastEpoch,
    })),
  }
  printResult(options, result, () => [
    ...(options.seats ? listSeats(assessment) : []),
    ...summarise(assessment, pools.length, offline),
    ...findings.map(
      ({ level, code, detail }, index) => `${index === 0 ? '\n' : ''}${level} (${code}): ${detail}`,
    ),
  ])
}
