import { randomBytes, randomInt } from 'node:crypto'
import { assert, type Crypto, present } from '@quorate/engine-api/basics'
import {
  type Bls,
  deriveSecretKey,
  loadBls,
  proveKey,
  screenVote,
  selectCommittee,
  type Vote,
  verifyCertificate,
} from '@quorate/leios-committee/rules'
import { costRatio, interleave, type Row, speedUp, type Trial } from '../../measure.js'
import { collect, drawElection, drawPools, type Election, quorum, verifierFor } from './election.js'
import { blstTrials, nobleProofs, nobleSample, nobleTrials } from './peers.js'

const seatCount = 900
const multipliedOut = `multiplied out from ${nobleSample}`

export function votesTrial(
  election: Election,
  crypto: Crypto,
  forged: ReadonlySet<number> = new Set(),
): Trial {
  const { votes } = election
  const forge = (vote: Vote): Vote => ({ ...vote, signature: present(votes.at(vote.seat - 1)).signature })
  const offered = votes.map((vote) => (forged.has(vote.seat) ? forge(vote) : vote))
  return async () => {
    const bls = await verifierFor(election, crypto)
    return () => collect(bls, election, offered, votes.length - forged.size)
  }
}

/** Times one certificate on a verifier that has decoded the keys and then done `before`. */
export function certificateTrial(election: Election, crypto: Crypto, before: (bls: Bls) => unknown): Trial {
  const { committee, hash, certificate } = election
  return async () => {
    const bls = await verifierFor(election, crypto)
    before(bls)
    return () => assert(verifyCertificate(bls, committee, hash, certificate).ok, 'the certificate is valid')
  }
}

/** Any certificate of the epoch leaves the sum of the committee's keys behind, and nothing else of use. */
function earlierCertificate({ committee, certificate, votes }: Election): (bls: Bls) => unknown {
  const { signature } = present(votes[0])
  return (bls) => verifyCertificate(bls, committee, randomBytes(32), { ...certificate, signature })
}

async function* forgeryRows(election: Election): AsyncIterable<Row> {
  const some = new Set<number>()
  while (some.size < seatCount / 20) some.add(randomInt(seatCount))
  const singly: Trial = async () => {
    const bls = await verifierFor(election, 'fast')
    const holds = (vote: Vote): boolean | undefined => {
      const screened = screenVote(election.committee, vote)
      return screened.ok && bls.verify(screened.unverified)[0]
    }
    return () => assert(election.votes.every(holds), 'the votes are valid')
  }
  const all = new Set(election.votes.keys())
  const ms = await interleave(
    { singly, some: votesTrial(election, 'fast', some), all: votesTrial(election, 'fast', all) },
    1,
  )
  const singles = { baseline: ms.singly, against: 'our own single checks' }
  yield costRatio({ name: 'leios: 900 votes, 5% forged', ours: ms.some, ...singles }, 1)
  yield costRatio({ name: 'leios: 900 votes, all forged', ours: ms.all, ...singles }, 1.3)
}

async function* proofRows(): AsyncIterable<Row> {
  const { signer } = await loadBls('fast')
  const drawKey = (): ReturnType<typeof proveKey> =>
    proveKey(signer(deriveSecretKey(randomBytes(32)), { publicSeed: true }))
  const pools = drawPools(seatCount).map((pool) => ({ ...pool, key: { ...drawKey(), registeredEpoch: 0 } }))
  let bls: Bls
  const select = (epoch: number): (() => void) => {
    const snapshot = structuredClone(pools)
    return () =>
      assert(
        selectCommittee(bls, snapshot, { size: seatCount, quorum, epoch }).keys.length === seatCount,
        'all are keyed',
      )
  }
  const first: Trial = async () => {
    bls = await loadBls('fast')
    return select(2)
  }
  const ms = await interleave(
    { first, next: () => select(3), noble: nobleProofs(pools.map(({ key }) => key)) },
    2,
  )
  const baseline = (ms.noble * seatCount) / nobleSample
  yield speedUp(
    {
      name: 'leios: 900 new proofs of possession',
      ours: ms.first,
      baseline,
      against: `noble singly, ${multipliedOut}`,
    },
    8,
  )
  yield speedUp({
    name: 'leios: the same committee in the next epoch',
    ours: ms.next,
    baseline: ms.first,
    against: 'our first epoch',
  })
}

/** 900 seats with 720 signing, beside blst and noble. */
export async function* targetRows(): AsyncIterable<Row> {
  const election = await drawElection(seatCount)
  const [blst, noble] = [blstTrials(election), nobleTrials(election)]
  const votes = await interleave({ ours: votesTrial(election, 'fast'), baseline: blst.votes }, 3)
  yield speedUp({ name: 'leios: 900 votes', ...votes, against: 'blst verify, singly' }, 5)
  yield* forgeryRows(election)

  const ms = await interleave(
    {
      voted: certificateTrial(election, 'fast', (bls) => collect(bls, election, election.votes, seatCount)),
      cold: certificateTrial(election, 'fast', earlierCertificate(election)),
      first: certificateTrial(election, 'fast', () => {}),
      blst: blst.certificate,
      noble: noble.certificate,
    },
    15,
  )
  const byBlst = { baseline: ms.blst, against: 'blst fastAggregateVerify' }
  const byNoble = { baseline: ms.noble, against: 'noble, keys decoded' }
  yield speedUp({ name: 'leios: certificate whose votes we verified', ours: ms.voted, ...byBlst }, 2)
  yield costRatio({ name: 'leios: certificate seen cold, against blst', ours: ms.cold, ...byBlst }, 4.5)
  yield speedUp({ name: 'leios: certificate seen cold, against noble', ours: ms.cold, ...byNoble }, 7)
  yield costRatio({
    name: "leios: an epoch's first certificate, which also sums the keys",
    ours: ms.first,
    ...byBlst,
  })
  yield* proofRows()
  yield* portableRows(election, noble)
}

async function* portableRows(election: Election, noble: ReturnType<typeof nobleTrials>): AsyncIterable<Row> {
  const votes = await interleave({ ours: votesTrial(election, 'portable'), noble: noble.votes }, 1)
  const baseline = (votes.noble * seatCount) / nobleSample
  yield speedUp(
    {
      name: 'leios: 900 votes, portable',
      ours: votes.ours,
      baseline,
      against: `noble singly, ${multipliedOut}`,
    },
    10,
  )
  const ms = await interleave(
    {
      ours: certificateTrial(election, 'portable', earlierCertificate(election)),
      baseline: noble.certificate,
    },
    3,
  )
  yield speedUp(
    { name: 'leios: certificate seen cold, portable', ...ms, against: 'noble, keys decoded' },
    1.8,
  )
}
