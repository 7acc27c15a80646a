// Notes and committees as JSON.
import type { Epoch } from '@quorate/praos'
import { decodeBitfield } from '@quorate/praos/bls'
import type { Committee } from '../voting/committee.js'
import type { PerasParts } from './notes.js'

export function describeNote(note: PerasParts['note']): object {
  const { round, block } = note
  if (note.kind === 'vote')
    return { round, block, voter: note.vote.voter, lottery: note.vote.proof !== undefined }
  const { persistentVoters, lotteryVoters } = note.certificate
  return {
    round,
    block,
    persistentVotes: decodeBitfield(persistentVoters).length,
    lotteryVotes: lotteryVoters.length,
  }
}

export function describeCommittee(epoch: Epoch, committee: Committee): object {
  const { size, persistentSeats, lotterySeats, persistentStake, lotteryStake, pools } = committee.split
  return {
    epoch: epoch.number,
    size,
    persistentSeats,
    lotterySeats: lotteryStake > 0n ? lotterySeats : 0,
    persistentStake: persistentStake.toString(),
    lotteryStake: lotteryStake.toString(),
    voters: pools.map(({ poolId, stake }, voter) => ({
      poolId,
      stake: stake.toString(),
      persistent: committee.isPersistent(voter),
      keyed: committee.keyOf(voter) !== undefined,
    })),
  }
}
