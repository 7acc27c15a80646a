import { randomBytes } from 'node:crypto'
import { assert, type Crypto, present, unwrap } from '@quorate/engine-api/basics'
import {
  assessCommittee,
  createKeyRegistry,
  decodeVotes,
  deriveSecretKey,
  encodeVote,
  findStanding,
  fraction,
  judgeProofs,
  loadBls,
  proveKey,
  registerPools,
  signVote,
} from '@quorate/leios-committee/rules'
import { type Row, type Trial, widthRow } from '../../measure.js'
import { drawElection, drawPools, drawSigner, type Election, quorum } from './election.js'
import { certificateTrial, votesTrial } from './targets.js'

function committeeTrial(poolCount: number, size: number): Trial {
  return () => {
    const pools = drawPools(poolCount)
    return () => assessCommittee(undefined, pools, { size, quorum, offline: fraction(1n, 10n) })
  }
}

function decodingTrial({ votes }: Election): Trial {
  const bytes = Buffer.concat(votes.map(encodeVote))
  return () => () => unwrap(decodeVotes(bytes))
}

function standingTrial(poolCount: number): Trial {
  return () => {
    const pools = drawPools(poolCount)
    return () => findStanding(undefined, pools, { poolId: present(pools[0]).poolId, size: 900 })
  }
}

/** The pools have no keys, since proofs have rows of their own. */
function registrationTrial(poolCount: number): Trial {
  return async () => {
    const bls = await loadBls()
    const [pools, registry] = [drawPools(poolCount), createKeyRegistry(bls, [], { size: 900, quorum })]
    return () => registerPools(bls, registry, pools)
  }
}

/** With a secret key, as an operator's is. Both back ends then sign with the same code. */
function signingTrial(count: number): Trial {
  return async () => {
    const signer = (await loadBls()).signer(deriveSecretKey(randomBytes(32)))
    const hashes = Array.from({ length: count }, () => randomBytes(32))
    return () => hashes.map((hash) => encodeVote(signVote(signer, hash, 0)))
  }
}

async function proofsTrial(count: number, crypto: Crypto): Promise<Trial> {
  const prover = await loadBls('fast')
  const keys = Array.from({ length: count }, () => proveKey(drawSigner(prover)))
  return async () => {
    const bls = await loadBls(crypto)
    return () =>
      assert(
        judgeProofs(bls, keys).every((status) => status === 'valid'),
        'the proofs are valid',
      )
  }
}

async function* backEndRows(crypto: Crypto, seats: number, proofs: number): AsyncIterable<Row> {
  const [small, large] = await Promise.all([drawElection(seats), drawElection(10 * seats)])
  const of = (size: number): Election => (size === seats ? small : large)
  const first = (size: number): Trial => certificateTrial(of(size), crypto, () => {})
  yield widthRow(`leios width: # votes, ${crypto}`, seats, (size) => votesTrial(of(size), crypto), 1)
  yield widthRow(`leios width: first certificate of # seats, ${crypto}`, seats, first, 1)
  yield widthRow(
    `leios width: # proofs of possession, ${crypto}`,
    proofs,
    (size) => proofsTrial(size, crypto),
    1,
  )
}

/** Each operation at ten times a size against that size. */
export async function* widthRows(): AsyncIterable<Row> {
  yield widthRow('leios width: committee from # pools', 2800, (size) =>
    committeeTrial(size, Math.floor(size / 3)),
  )
  yield widthRow('leios width: committee of # seats', 6553, (size) => committeeTrial(size, size))
  yield widthRow("leios width: one pool's standing among #", 2800, standingTrial)
  yield widthRow('leios width: registering # pools', 2800, registrationTrial)
  yield widthRow('leios width: decoding # votes', 900, async (size) =>
    decodingTrial(await drawElection(size)),
  )
  yield widthRow('leios width: signing # votes', 3, signingTrial)
  yield* backEndRows('fast', 900, 30)
  yield* backEndRows('portable', 40, 6)
}
