import { equalBytes, present, QuorateError } from '@quorate/engine-api/basics'
import {
  decodeVotes,
  encodeCertificate,
  type Vote,
  VoteCollector,
  verifyVote,
} from '@quorate/leios-committee/rules'
import { printRemark } from '../../cli/output.js'
import { loadCommittee } from './epoch.js'
import { decoded, readCbor } from './input.js'
import type { CommitteeOptions } from './options.js'
import { deliver, printRefusal, toHex, withShare } from './output.js'

interface Options extends CommitteeOptions {
  readonly rbHash?: Uint8Array
  readonly out?: string
}

interface Refused {
  readonly seat: number
  readonly code: string
  readonly detail: string
}

function commonHash(votes: readonly Vote[]): Uint8Array {
  const { announcingRbHash } = present(votes[0])
  if (votes.every((vote) => equalBytes(vote.announcingRbHash, announcingRbHash))) return announcingRbHash
  throw new QuorateError(
    'mixed-votes',
    'the votes name different announcing blocks; choose one with --rb-hash',
  )
}

export async function certify(paths: readonly string[], options: Options): Promise<void> {
  const votes = paths.flatMap((path) =>
    decoded(path, 'a vote, or votes end to end', decodeVotes(readCbor(path))),
  )
  const hash = options.rbHash ?? commonHash(votes)
  const { bls, committee } = await loadCommittee(options)
  const forged: Vote[] = []
  const refused: Refused[] = []
  const collector = new VoteCollector(bls, committee, hash, (vote) => forged.push(vote))
  for (const vote of votes) {
    const refusal = collector.add(vote)
    if (refusal?.kind === 'invalid')
      refused.push({ seat: vote.seat, code: refusal.code, detail: refusal.detail })
  }
  const { votes: signers, weight } = collector.tally()
  for (const [index, vote] of forged.entries()) {
    // Saying why takes two more pairings, and one vote is enough to show a mistaken profile.
    const verdict = index === 0 ? verifyVote(bls, committee, vote) : undefined
    const detail = verdict?.ok === false ? verdict.detail : 'the signature is invalid'
    refused.push({ seat: vote.seat, code: 'bad-signature', detail })
  }
  if (!options.json) {
    for (const { seat, code, detail } of refused)
      printRemark(`left out a vote for seat ${seat} (${code}): ${detail}`)
  }

  const { totalStake, quorumStake } = committee
  const fields = { announcingRbHash: toHex(hash), signers, weight, quorumStake, totalStake, refused }
  const support = `${signers} of ${committee.seats.length} seats, with stake ${withShare(weight, totalStake)}`
  const certificate = collector.certificate()
  if (certificate)
    return deliver(options, encodeCertificate(certificate), `certificate of ${support}`, fields)
  const refusal =
    weight < quorumStake
      ? { code: 'below-quorum', detail: `the valid votes are ${support}, and the quorum is ${quorumStake}` }
      : { code: 'no-signers', detail: "there is no valid vote, or the voters' keys cancel" }
  printRefusal(options, refusal, fields)
}
