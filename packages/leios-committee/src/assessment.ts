import { present } from '@quorate/engine-api/basics'
import type { Bls } from '@quorate/praos/bls'
import {
  type Fraction,
  floorTimes,
  formatFraction,
  formatPercent,
  fraction,
  subtractFractions,
} from '@quorate/praos/exact'
import { type KeyedPool, rankPools } from '@quorate/praos/stake'
import {
  type Committee,
  type CommitteeOptions,
  judgePools,
  type KeyState,
  keyStateUnder,
  maxSeats,
  selectFromRanked,
} from './committee.js'
import { type Finding, findKeyFaults } from './findings.js'
import { checkShare } from './parameters.js'

/** Whether a committee can certify. If no pool at all has a key, every seat is taken to be able to sign. */
export interface Assessment {
  readonly committee: Committee
  /** The stake that can sign. */
  readonly votingStake: bigint
  /** What is left of it, beyond the quorum, with the `offline` share away. Negative if that is too little. */
  readonly headroom: bigint
  /** The largest share of the voting stake that can be away. Absent if no quorum is possible. */
  readonly toleratedOffline?: Fraction
  /** The smallest committee that can reach the quorum, if any can. */
  readonly smallestSize?: number
  /** The same with the `offline` share away. */
  readonly smallestSizeWithOffline?: number
  /** The gravest first. */
  readonly findings: readonly Finding[]
}

/** A larger batch of proofs is barely cheaper per proof. */
const proofsPerBatch = 64

/** Whether the pool of a rank could sign. Proofs beyond the cut-off are checked as they are asked for, in order. */
function signersAmong(
  bls: Bls | undefined,
  ranked: readonly KeyedPool[],
  { seats }: Committee,
  rules: CommitteeOptions,
): (rank: number) => boolean {
  const states: KeyState[] = [...seats]
  return (rank) => {
    if (rank === states.length) {
      const batch = judgePools(bls, ranked.slice(rank, rank + proofsPerBatch), rules.profile)
      states.push(...batch.map(keyStateUnder(rules)))
    }
    return present(states[rank]).publicKey !== undefined
  }
}

function fewestSeats(
  ranked: readonly KeyedPool[],
  canSign: (rank: number) => boolean,
  online: Fraction,
  quorumStake: bigint,
): number | undefined {
  let total = 0n
  const last = ranked.slice(0, maxSeats).findIndex(({ stake }, rank) => {
    if (canSign(rank)) total += stake
    return floorTimes(online, total) >= quorumStake
  })
  return last < 0 ? undefined : last + 1
}

function findShortfall(figures: Omit<Assessment, 'findings'>, offline: Fraction): Finding[] {
  const { committee, votingStake, headroom, smallestSize, smallestSizeWithOffline } = figures
  const { seats, seatedStake, totalStake, quorum, quorumStake } = committee
  const share = (stake: bigint): string => formatPercent(fraction(stake, totalStake || 1n), 2, 'down')
  const below = `below the quorum of ${formatFraction(quorum)}`
  const remedy = (size?: number): string => (size ? `${size} seats would reach it` : 'no size would reach it')
  if (seatedStake < quorumStake) {
    const detail = `${seats.length} seats hold ${share(seatedStake)} of the stake, ${below}; ${remedy(smallestSize)}`
    return [{ level: 'error', code: 'size-below-quorum', detail }]
  }
  if (votingStake < quorumStake) {
    const detail = `the seats that can sign hold ${share(votingStake)} of the stake, ${below}; ${remedy(smallestSize)}`
    return [{ level: 'error', code: 'keys-below-quorum', detail }]
  }
  if (headroom >= 0n) return []
  const left = `with ${formatPercent(offline)} offline, ${share(quorumStake + headroom)} of the stake votes`
  return [
    {
      level: 'warning',
      code: 'no-headroom',
      detail: `${left}, ${below}; ${remedy(smallestSizeWithOffline)}`,
    },
  ]
}

/** Selects a committee and says whether it can certify, also with the share `offline` of its votes missing. */
export function assessCommittee(
  bls: Bls | undefined,
  pools: readonly KeyedPool[],
  options: CommitteeOptions & { readonly offline: Fraction },
): Assessment {
  const ranked = rankPools(pools)
  const committee = selectFromRanked(bls, ranked, options)
  const { quorumStake } = committee
  const online = subtractFractions(fraction(1n), checkShare('offline', options.offline))
  const hasKeys = pools.some(({ key }) => key)
  const votingStake = hasKeys ? committee.keyedStake : committee.seatedStake
  const headroom = floorTimes(online, votingStake) - quorumStake
  const canSign = hasKeys ? signersAmong(bls, ranked, committee, options) : () => true
  const figures = {
    committee,
    votingStake,
    headroom,
    toleratedOffline:
      votingStake >= quorumStake ? fraction(votingStake - quorumStake, votingStake || 1n) : undefined,
    smallestSize: fewestSeats(ranked, canSign, fraction(1n), quorumStake),
    smallestSizeWithOffline: fewestSeats(ranked, canSign, online, quorumStake),
  }
  return {
    ...figures,
    findings: [...findShortfall(figures, options.offline), ...findKeyFaults(committee, ranked, options)],
  }
}
