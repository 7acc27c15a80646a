import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { bls12_381 } from '@noble/curves/bls12-381.js'
import { numberToBytesBE } from '@noble/curves/utils.js'
import { unwrap } from '@quorate/engine-api/basics'
import { describe, expect, it, vi } from 'vitest'
import {
  Collector,
  Committee,
  decodeCertificate,
  encodeCertificate,
  fraction,
  loadBls,
  PoolVoter,
  screenCertificate,
  screenVote,
  verifyCertificate,
} from '../../src/index.js'
import { certificateBytes } from '../../src/voting/format.js'
import { poolsOf } from '../pools.js'
import { electorate, motion } from './electorate.js'

const bls = await loadBls()
const { committee, votesFor, certify, seat } = electorate(
  bls,
  poolsOf([400, 200, 100, ...Array(30).fill(10)]),
  12,
)
const votes = votesFor(motion)
const full = certify(votes, { everyVoter: true })
const [first, second, ...rest] = full.lotteryVoters
const codeOf = (change, judge = committee) => verifyCertificate(bls, judge, { ...full, ...change }).code
const weightOf = (vote) => screenVote(committee, vote).value.weight

describe('a certificate', () => {
  it.each(['fast', 'portable'])('weighs what its votes do, seen cold on the %s back end', async (crypto) => {
    const decoded = unwrap(decodeCertificate(encodeCertificate(full)))
    const { weight, voters } = unwrap(verifyCertificate(await loadBls(crypto), committee, decoded))
    expect([weight, voters]).toEqual([
      votes.reduce((total, vote) => total + weightOf(vote), 0n),
      votes.length,
    ])
  })

  it('passes at exactly the quorum, and not one unit below it', () => {
    const { weight } = unwrap(verifyCertificate(bls, committee, full))
    const lean = certify(votes)
    const held = unwrap(verifyCertificate(bls, committee, lean)).weight
    expect(held).toBeLessThan(weight)
    const at = (needed) => codeOf(lean, seat({ quorum: committee.shareOf(needed) }).committee)
    expect([at(held), at(held + 1n)]).toEqual([undefined, 'below-quorum'])
  })

  it('is refused with a repeated voter, wherever the repeat stands', () => {
    expect(codeOf({ lotteryVoters: [first, first, second, ...rest] })).toBe('repeated-voter')
    expect(codeOf({ lotteryVoters: [first, second, first, ...rest] })).toBe('unordered-voters')
  })

  it('is refused with a persistent pool among its lottery voters', () => {
    expect(codeOf({ lotteryVoters: [{ ...first, voter: 2 }, second, ...rest] })).toBe('persistent-in-lottery')
  })

  it('is refused with a voter whose proof wins no seat', () => {
    const loser = seat()
      .voters.map((voter) => voter.draw(motion.election))
      .findIndex(({ seats }) => seats === 0)
    const entry = { voter: loser, proof: seat().voters[loser].draw(motion.election).proof }
    expect(codeOf({ lotteryVoters: [...full.lotteryVoters, entry].sort((a, b) => a.voter - b.voter) })).toBe(
      'no-seat',
    )
  })

  it('is refused with a bitmap of the wrong length or with padding set', () => {
    expect(codeOf({ persistentVoters: Uint8Array.of(0b1110_0000, 0) })).toBe('bad-bitmap')
    expect(codeOf({ persistentVoters: Uint8Array.of(0b1111_0000) })).toBe('bad-bitmap')
  })

  it('is refused for another election or epoch, or with a voter that did not sign', () => {
    expect(codeOf({ election: 8n })).toBe('bad-signature')
    expect(codeOf({}, seat({ nonce: new Uint8Array(32).fill(1) }).committee)).toBe('bad-signature')
    expect(codeOf({ signature: bls.aggregate(votes.slice(1).map(({ signature }) => signature)) })).toBe(
      'bad-signature',
    )
  })

  it('is refused with two proofs shifted by +D and -D, which keep their sum and win more seats', async () => {
    const { Point } = bls12_381.G1
    const seatsOf = (entries) => entries.map(({ voter, proof }) => committee.seatsWon(voter, proof))
    const honest = seatsOf([first, second])
    const shift = (entry, by) => ({ ...entry, proof: Point.fromBytes(entry.proof).add(by).toBytes() })
    let [offset, shifted] = [Point.ZERO, [first, second]]
    while (
      seatsOf(shifted).includes(0) ||
      seatsOf(shifted)[0] + seatsOf(shifted)[1] <= honest[0] + honest[1]
    ) {
      offset = offset.add(Point.BASE)
      shifted = [shift(first, offset), shift(second, offset.negate())]
    }
    const sum = (entries) => bls.aggregate(entries.map(({ proof }) => proof))
    expect(sum(shifted)).toEqual(sum([first, second]))
    const forged = { ...full, lotteryVoters: [...shifted, ...rest] }
    for (const judge of [bls, await loadBls('fast'), await loadBls('portable')]) {
      expect(verifyCertificate(judge, committee, forged).code).toBe('bad-eligibility-proof')
    }
  })

  it('has one encoding, of the size that the planner gives', () => {
    const bytes = encodeCertificate({ ...full, election: 1n << 20n })
    for (const bad of [bytes.subarray(0, -1), Uint8Array.of(...bytes, 0), bytes.with(1, 3)]) {
      expect(decodeCertificate(bad).code).toBe('malformed-certificate')
    }
    const wideNumbers = full.lotteryVoters.filter(({ voter }) => voter >= 24).length
    expect(bytes).toHaveLength(certificateBytes(3, full.lotteryVoters.length) + wideNumbers)
  })

  it('gives checks that worker threads can verify, and they find the one forged in a run', async () => {
    const run = [10n, 11n, 12n, 13n].map((election) => certify(votesFor({ ...motion, election })))
    run[2] = { ...run[2], signature: run[1].signature }
    const answers = await Promise.all(
      [run.slice(0, 2), run.slice(2)].map(async (share) => {
        const workerData = share.map((certificate) => screenCertificate(committee, certificate).unverified)
        const [held] = await once(
          new Worker(new URL('verify-checks.js', import.meta.url), { workerData, execArgv: [] }),
          'message',
        )
        return held
      }),
    )
    expect(answers.flat()).toEqual([true, true, false, true])
  })
})

describe('a collector', () => {
  it('leaves out every lottery vote when the persistent votes suffice', () => {
    expect(seat({ quorum: fraction(7n, 10n) }).certify(votes).lotteryVoters).toEqual([])
  })

  it('keeps the fewest lottery votes that reach the quorum', () => {
    const kept = certify(votes).lotteryVoters.map(({ voter }) =>
      weightOf(votes.find((vote) => vote.voter === voter)),
    )
    // 70% is persistent and a seat is 3.33%, so one voter with two seats does it.
    expect(kept).toEqual([
      votes
        .slice(3)
        .map(weightOf)
        .sort((left, right) => Number(right - left))[0],
    ])
  })

  it('verifies nothing until a quorum is possible, and then one batch', () => {
    const verify = vi.fn(bls.verify)
    const collector = new Collector({ ...bls, verify }, committee, motion)
    const taken = votes.findIndex((vote) => collector.add(vote).ok && collector.certificate())
    expect(verify).toHaveBeenCalledOnce()
    expect(verify.mock.calls[0][0]).toHaveLength(3 + 2 * (taken - 2))
  })

  it('refuses a vote of another election or message, and a repeated voter', () => {
    const collector = new Collector(bls, committee, motion)
    expect(collector.add(votesFor({ ...motion, election: 8n })[0]).code).toBe('wrong-election')
    expect(collector.add({ ...votes[0], message: new Uint8Array(32) }).code).toBe('wrong-message')
    collector.add(votes[0])
    collector.add(votes[0])
    collector.settle()
    expect([collector.add(votes[0]).code, collector.weight]).toEqual(['repeated-voter', weightOf(votes[0])])
  })

  it("reports a forged vote, which neither counts nor blocks the voter's own", () => {
    const onForged = vi.fn()
    const collector = new Collector(bls, committee, motion, onForged)
    const forged = { ...votes[0], signature: votes[1].signature }
    for (const vote of [forged, ...votes.slice(1)]) collector.add(vote)
    expect(collector.certificate()).toBeUndefined()
    expect(onForged.mock.calls).toEqual([[forged]])
    collector.add(votes[0])
    expect(collector.certificate({ everyVoter: true })).toEqual(full)
  })

  it('keeps a running sum that is the same in any order, even past keys that cancel', () => {
    const secrets = Array.from({ length: 200 }, (_, at) =>
      at % 2 && at < 64 ? bls12_381.fields.Fr.ORDER - BigInt(at) : BigInt(at + 1),
    )
    const signers = secrets.map((secret) => bls.signer(numberToBytesBE(secret, 32), { publicSeed: true }))
    const pools = poolsOf(Array(200).fill(1)).map((pool, at) => ({
      ...pool,
      provenKey: signers[at].publicKey,
    }))
    const all = new Committee({
      pools,
      size: 201,
      quorum: fraction(1n),
      network: motion.message,
      nonce: motion.message,
    })
    const cast = pools.map(({ poolId }, at) => new PoolVoter(all, poolId, signers[at]).vote(motion))
    expect(bls.isSignature(bls.aggregate(cast.slice(0, 64).map(({ signature }) => signature)))).toBe(false)
    for (const order of [cast, cast.toReversed()]) {
      const collector = new Collector(bls, all, motion)
      for (const [at, vote] of order.entries()) {
        collector.add(vote)
        if (at % 32 === 31) collector.settle()
      }
      expect(collector.certificate().signature).toEqual(bls.aggregate(cast.map(({ signature }) => signature)))
    }
  })
})
