// Leios's messages and committees as JSON.
import { bytesToHex } from '@noble/hashes/utils.js'
import { decodeBitfield } from '@quorate/praos/bls'
import { formatFraction } from '@quorate/praos/exact'
import type { Committee } from '../committee.js'
import type { Extension, VoteNote } from './messages.js'

export function describeExtension({ certificate, announcement }: Extension): object {
  return {
    certificate: certificate ? { signers: decodeBitfield(certificate.signers).length } : null,
    announcement: announcement ? { hash: announcement.hash, size: announcement.size } : null,
  }
}

export function describeVote({ block, seat }: VoteNote): object {
  return { block, seat }
}

export function describeCommittee(committee: Committee): object {
  return {
    quorum: formatFraction(committee.quorum),
    quorumStake: committee.quorumStake.toString(),
    totalStake: committee.totalStake.toString(),
    seatedStake: committee.seatedStake.toString(),
    keyedStake: committee.keyedStake.toString(),
    seats: committee.seats.map(({ poolId, stake, publicKey, keyless, lastEpoch }) => ({
      poolId,
      stake: stake.toString(),
      keyed: publicKey !== undefined,
      votingKey: publicKey ? bytesToHex(publicKey) : null,
      keyless: keyless ?? null,
      lastEpoch: lastEpoch ?? null,
    })),
  }
}
