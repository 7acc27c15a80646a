// What a pool does before and in an election, at ten times a size against that size.
import { randomBytes } from 'node:crypto'
import { present, unwrap } from '@quorate/engine-api/basics'
import {
  Committee,
  type CommitteeOptions,
  decodeVote,
  deriveSecretKey,
  encodeVote,
  loadBls,
  PoolVoter,
} from '@quorate/fa-sortition'
import { type Row, type Trial, widthRow } from '../../measure.js'
import { quorum } from '../leios/election.js'
import { generatePools } from './inputs.js'

function epochOf(poolCount: number): CommitteeOptions {
  const pools = generatePools(poolCount)
  return { pools, size: poolCount / 4, quorum, network: randomBytes(32), nonce: randomBytes(32) }
}

function seating(poolCount: number): Trial {
  return () => {
    const options = epochOf(poolCount)
    return () => new Committee(options)
  }
}

function coding(count: number): Trial {
  const votes = Array.from({ length: count }, (_item, voter) => ({
    election: 1n,
    message: randomBytes(32),
    voter,
    proof: randomBytes(48),
    signature: randomBytes(48),
  }))
  return () => () => votes.map((vote) => unwrap(decodeVote(encodeVote(vote))))
}

/** The largest pool of the lottery, with a secret key, draws in each election and votes where it has won. */
async function voting(elections: number): Promise<Trial> {
  const signer = (await loadBls()).signer(deriveSecretKey(randomBytes(32)))
  const options = epochOf(280)
  const pools = options.pools.map((pool) => ({ ...pool, provenKey: signer.publicKey }))
  return () => {
    const committee = new Committee({ ...options, pools, nonce: randomBytes(32) })
    const { poolId } = present(committee.split.pools[committee.split.persistentSeats])
    const voter = new PoolVoter(committee, poolId, signer)
    const message = randomBytes(32)
    return () =>
      Array.from({ length: elections }, (_item, at) => voter.vote({ election: BigInt(at), message }))
  }
}

export async function* votingRows(): AsyncIterable<Row> {
  yield widthRow('Sortition width: committee from # pools', 2800, seating)
  yield widthRow('Sortition width: encoding and decoding # votes', 700, coding)
  yield widthRow('Sortition width: drawing and voting in # elections', 3, voting)
}
