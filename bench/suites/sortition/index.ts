import { randomBytes } from 'node:crypto'
import { SecretKey, verify } from '@chainsafe/blst'
import { assert, type Crypto, present, toId, unwrap } from '@quorate/engine-api/basics'
import {
  type Bls,
  Collector,
  Committee,
  countSeats,
  decodeCertificate,
  fraction,
  loadBls,
  type Pool,
  planCommittees,
  seatCounter,
  splitCommittee,
  verifyCertificate,
} from '@quorate/fa-sortition'
import { quorate, scratch } from '../../command.js'
import { costRatio, interleave, type Row, type Suite, type Trial, widthRow } from '../../measure.js'
import { writeStake } from '../leios/election.js'
import { type Election, generatePools, holdElection, mainnetPools } from './inputs.js'
import { votingRows } from './voting.js'

const size = 700
const verifies = 10
const assumptions = {
  adversary: fraction(1n, 4n),
  offline: fraction(0n),
  failureProbability: fraction(1n, 10n ** 6n),
}

const blstVerify: Trial = () => {
  const key = SecretKey.fromKeygen(randomBytes(32))
  const [message, publicKey] = [randomBytes(32), key.toPublicKey()]
  const signature = key.sign(message)
  return () => {
    for (let run = 0; run < verifies; run++)
      assert(verify(message, publicKey, signature), 'the signature holds')
  }
}

/** The cost of one of a trial's `count` operations, in units of one blst verify. */
async function inVerifies(name: string, trial: Trial, target?: number, count = 1, rounds = 9): Promise<Row> {
  const { ours, blst } = await interleave({ ours: trial, blst: blstVerify }, rounds)
  const costs = { ours: ours / count, baseline: blst / verifies, against: 'one @chainsafe/blst verify' }
  return costRatio({ name: `Sortition: ${name}`, ...costs }, target)
}

/** A node that knows the epoch's keys, as it does from their proofs, but no threshold, vote or signature. */
async function newNode(
  { options, votes }: Election,
  crypto: Crypto,
): Promise<{ bls: Bls; committee: Committee }> {
  const [bls, committee] = [await loadBls(crypto), new Committee(options)]
  for (const { voter } of votes) assert(bls.isKey(present(committee.keyOf(voter))), 'the key is a point')
  return { bls, committee }
}

function collect({ motion, votes }: Election, bls: Bls, committee: Committee): void {
  const collector = new Collector(bls, committee, motion)
  for (const vote of votes) collector.add(vote)
  present(collector.certificate({ everyVoter: true }))
}

function certificateTrial(election: Election, crypto: Crypto, { votesSeen = false } = {}): Trial {
  return async () => {
    const { bls, committee } = await newNode(election, crypto)
    if (votesSeen) collect(election, bls, committee)
    const bytes = election.certificate.slice()
    return () => unwrap(verifyCertificate(bls, committee, unwrap(decodeCertificate(bytes))))
  }
}

function collectionTrial(election: Election, crypto: Crypto): Trial {
  return async () => {
    const { bls, committee } = await newNode(election, crypto)
    return () => collect(election, bls, committee)
  }
}

async function* seatRows(pools: readonly Pool[], label: string): AsyncIterable<Row> {
  yield await inVerifies(`split of ${label}`, () => () => splitCommittee(pools, size), 4, 1, 20)
  const split = splitCommittee(pools, size)
  const candidacies = split.pools.slice(split.persistentSeats).map(({ stake }) => ({ ...split, stake }))
  const drawSigma = (): bigint => BigInt(toId(randomBytes(32)))
  const counters = candidacies.map(seatCounter)
  const cached: Trial = () => {
    const sigmas = counters.map(drawSigma)
    return () => counters.map((count, at) => count(present(sigmas[at])))
  }
  yield await inVerifies('seats from a sigma, thresholds cached', cached, 1 / 500, counters.length, 20)
  const uncached: Trial = () => {
    const draws = candidacies.map((candidacy) => ({ ...candidacy, sigma: drawSigma() }))
    return () => draws.map(countSeats)
  }
  yield await inVerifies('seats from a sigma, nothing cached', uncached, undefined, counters.length)
}

async function* certificateRows(pools: readonly Pool[], label: string): AsyncIterable<Row> {
  const signing = await loadBls('fast')
  // The cost follows the number of lottery voters, which is a draw, so the median of five elections is timed.
  const elections = Array.from({ length: 5 }, () => holdElection(signing, pools, size))
  const election = present(elections.sort((one, other) => one.votes.length - other.votes.length)[2])
  const what = `${election.votes.length} voters of ${label}`
  const bytes = election.certificate.length
  yield await inVerifies(
    `certificate with all ${what} (${bytes} bytes), seen cold`,
    certificateTrial(election, 'fast'),
    28,
  )
  yield await inVerifies(
    'certificate whose votes we verified',
    certificateTrial(election, 'fast', { votesSeen: true }),
    2,
    1,
    20,
  )
  yield await inVerifies(
    'a vote, collected in a batch',
    collectionTrial(election, 'fast'),
    undefined,
    election.votes.length,
    3,
  )
  const small = holdElection(signing, generatePools(280), size / 10)
  for (const crypto of ['fast', 'portable'] as const) {
    const rounds = crypto === 'fast' ? 3 : 1
    const electionOf = (seats: number): Election => (seats === size ? election : small)
    for (const [name, trial] of Object.entries({
      'cold certificate': certificateTrial,
      'collecting votes': collectionTrial,
    })) {
      const trialAt = (seats: number): Trial => trial(electionOf(seats), crypto)
      yield await widthRow(`Sortition width: ${name} at size #, ${crypto}`, size / 10, trialAt, rounds)
    }
  }
}

async function* plannerRows(): AsyncIterable<Row> {
  const usual = 2800
  const sizesFor = (pools: number): number[] =>
    [5, 6, 7, 8, 9, 10, 11, 12].map((hundreds) => (100 * hundreds * pools) / usual)
  yield await widthRow('Sortition width: split of # pools', usual, (count) => () => {
    const pools = generatePools(count)
    return () => splitCommittee(pools, (size * count) / usual)
  })
  yield await widthRow('Sortition width: plan of 8 sizes for # pools', usual, (count) => () => {
    const pools = generatePools(count)
    return () => planCommittees(pools, sizesFor(count), assumptions)
  })
  const folder = scratch()
  const command = (pools: readonly Pool[], ...args: string[]): Trial => {
    const file = writeStake(folder, pools)
    return () => () => quorate(['sortition', ...args, '--stake', file], folder)
  }
  yield await widthRow('Sortition width: quorate sortition plan, # pools', usual, (count) =>
    command(generatePools(count), 'plan', '--size', sizesFor(count).join()),
  )
}

export const rows: Suite = async function* () {
  const { pools, label } = await mainnetPools()
  yield* seatRows(pools, label)
  yield* certificateRows(pools, label)
  yield* plannerRows()
  yield* votingRows()
}
