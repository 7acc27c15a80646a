import { randomBytes } from 'node:crypto'
import { assert, type Crypto, unwrap } from '@quorate/engine-api/basics'
import {
  assessCommittee,
  decodeVotes,
  deriveSecretKey,
  encodeVote,
  fraction,
  judgeProofs,
  loadBls,
  proveKey,
} from '@quorate/leios-committee/rules'
import { costRatio, interleave, type Row, type Trial } from '../../measure.js'
import { drawElection, drawPools, type Election, quorum } from './election.js'
import { certificateTrial, votesTrial } from './targets.js'

async function widthRow(name: string, [small, large]: readonly Trial[], rounds: number): Promise<Row> {
  assert(small && large, 'there are two sizes')
  const ms = await interleave({ baseline: small, ours: large }, rounds)
  return costRatio({ name: `leios width: ${name}`, ...ms, against: 'a tenth of the size' })
}

function committeeTrial(poolCount: number, size: number): Trial {
  const pools = drawPools(poolCount)
  return () => () => assessCommittee(undefined, pools, { size, quorum, offline: fraction(1n, 10n) })
}

function decodingTrial({ votes }: Election): Trial {
  const bytes = Buffer.concat(votes.map(encodeVote))
  return () => () => unwrap(decodeVotes(bytes))
}

async function proofsTrial(count: number, crypto: Crypto): Promise<Trial> {
  const { signer } = await loadBls('fast')
  const keys = Array.from({ length: count }, () =>
    proveKey(signer(deriveSecretKey(randomBytes(32)), { publicSeed: true })),
  )
  return async () => {
    const bls = await loadBls(crypto)
    return () =>
      assert(
        judgeProofs(bls, keys).every((status) => status === 'valid'),
        'the proofs are valid',
      )
  }
}

/** Each operation at ten times a size against that size. */
export async function* widthRows(): AsyncIterable<Row> {
  yield widthRow('committee from 28,000 pools', [committeeTrial(2800, 900), committeeTrial(28_000, 9000)], 5)
  yield widthRow('committee of 65,536 seats', [committeeTrial(6554, 6554), committeeTrial(65_536, 65_536)], 3)
  for (const [crypto, seatCount] of [
    ['fast', 9000],
    ['portable', 400],
  ] as const) {
    const elections = await Promise.all([seatCount / 10, seatCount].map(drawElection))
    if (crypto === 'fast') yield widthRow(`decoding ${seatCount} votes`, elections.map(decodingTrial), 5)
    yield widthRow(
      `${seatCount} votes, ${crypto}`,
      elections.map((election) => votesTrial(election, crypto)),
      1,
    )
    const certificates = elections.map((election) => certificateTrial(election, crypto, () => {}))
    yield widthRow(`first certificate of ${seatCount} seats, ${crypto}`, certificates, 1)
    const proofCount = crypto === 'fast' ? 300 : 60
    const proofs = await Promise.all([proofCount / 10, proofCount].map((count) => proofsTrial(count, crypto)))
    yield widthRow(`${proofCount} proofs of possession, ${crypto}`, proofs, 1)
  }
}
