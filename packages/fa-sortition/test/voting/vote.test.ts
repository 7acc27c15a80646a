import { blake2b } from '@noble/hashes/blake2.js'
import { toId, unwrap } from '@quorate/engine-api/basics'
import { describe, expect, it, vi } from 'vitest'
import {
  Committee,
  countSeats,
  decodeVote,
  encodeVote,
  fraction,
  loadBls,
  PoolVoter,
  possessionTag,
  proveKeys,
  verifyVote,
} from '../../src/index.js'
import { domainTags } from '../../src/voting/committee.js'
import { poolId, poolsOf } from '../pools.js'
import { electorate, motion } from './electorate.js'

const bls = await loadBls()
const { committee, pools, signers, voters, votesFor, seat } = electorate(
  bls,
  poolsOf([400, 200, 100, ...Array(30).fill(10)]),
  12,
)
const votes = votesFor(motion)
const [persistent, lottery] = [votes[0], votes.at(-1)]
const codeOf = (vote, judge = committee) => verifyVote(bls, judge, vote).code
const options = {
  pools,
  size: 12,
  quorum: fraction(3n, 4n),
  network: new Uint8Array(32),
  nonce: new Uint8Array(32),
}

describe('a vote', () => {
  it("of a persistent pool weighs exactly the pool's stake", () => {
    const { seats, weight } = unwrap(verifyVote(bls, committee, persistent))
    expect([seats, committee.shareOf(weight)]).toEqual([1, fraction(400n, 1000n)])
  })

  it('of a candidate weighs rho / n2 for each seat that the Blake2b-256 of its proof wins', () => {
    const found = votes.slice(3).map((vote) => {
      const sigma = BigInt(toId(blake2b(vote.proof, { dkLen: 32 })))
      const seats = countSeats({ lotterySeats: 9, stake: 10n, lotteryStake: 300n, sigma })
      const { weight } = unwrap(verifyVote(bls, committee, vote))
      expect(committee.shareOf(weight)).toEqual(fraction(BigInt(seats) * 300n, 9n * 1000n))
      return seats
    })
    expect(found).toEqual(expect.arrayContaining([1, 2]))
  })

  it('is refused from a voter with no seat', () => {
    const voter = voters.findIndex((candidate) => candidate.draw(motion.election).seats === 0)
    const signature = signers[voter].sign(domainTags.vote, committee.voteBytes(motion))
    expect(voters[voter].vote(motion)).toBeUndefined()
    expect(codeOf({ ...motion, voter, proof: voters[voter].draw(motion.election).proof, signature })).toBe(
      'no-seat',
    )
  })

  it('is refused from a persistent pool by lottery, and from a candidate without one', () => {
    const proof = signers[0].sign(domainTags.eligibility, committee.eligibilityBytes(motion.election))
    expect(codeOf({ ...persistent, proof })).toBe('persistent-in-lottery')
    expect(codeOf({ ...lottery, proof: undefined })).toBe('not-persistent')
  })

  it('is refused from a voter past the last', () => {
    expect(codeOf({ ...lottery, voter: 33 })).toBe('unknown-voter')
  })

  it('is bound to its election, message, epoch and network', () => {
    const other = new Uint8Array(32).fill(1)
    for (const vote of [persistent, lottery]) {
      expect(codeOf({ ...vote, election: 8n })).toBe('bad-signature')
      expect(codeOf({ ...vote, message: other })).toBe('bad-signature')
      expect(codeOf(vote, seat({ nonce: other }).committee)).toBe('bad-signature')
      expect(codeOf(vote, seat({ network: other }).committee)).toBe('bad-signature')
    }
  })

  it('cannot borrow a winning proof from another election or epoch', () => {
    const elections = Array.from({ length: 40 }, (_, at) => BigInt(100 + at))
    const [elsewhere] = voters[lottery.voter].schedule(elections)
    expect(codeOf({ ...lottery, proof: elsewhere.proof })).toBe('bad-eligibility-proof')
    const [nextEpoch] = seat({ nonce: new Uint8Array(32).fill(1) }).voters[lottery.voter].schedule(elections)
    const signature = signers[lottery.voter].sign(
      domainTags.vote,
      committee.voteBytes({ ...motion, ...nextEpoch }),
    )
    expect(codeOf({ ...lottery, ...nextEpoch, signature })).toBe('bad-eligibility-proof')
  })

  it('cannot be made of an eligibility proof, although an empty message signs the same bytes', () => {
    expect(codeOf({ ...lottery, message: new Uint8Array(), signature: lottery.proof })).toBe('bad-signature')
  })

  it('has one encoding', () => {
    for (const vote of [persistent, lottery]) {
      const bytes = encodeVote(vote)
      expect(unwrap(decodeVote(bytes))).toEqual(vote)
      const wideElection = Uint8Array.of(...bytes.subarray(0, 2), 0x18, ...bytes.subarray(2))
      for (const bad of [
        bytes.subarray(0, -1),
        Uint8Array.of(...bytes, 0),
        wideElection,
        bytes.with(1, 1 - bytes[1]),
      ]) {
        expect(decodeVote(bad).code).toBe('malformed-vote')
      }
    }
  })
})

describe('a schedule', () => {
  it('lists the elections in which a candidate votes, and spares signing their proofs again', () => {
    const elections = Array.from({ length: 30 }, (_, at) => BigInt(at))
    const sign = vi.fn(signers[5].sign)
    const voter = new PoolVoter(committee, poolId(5), { publicKey: signers[5].publicKey, sign })
    const won = voter.schedule(elections).map(({ election }) => election)
    expect(won).toEqual(elections.filter((election) => voters[5].vote({ ...motion, election })))
    sign.mockClear()
    expect(codeOf(voter.vote({ ...motion, election: won[0] }))).toBeUndefined()
    expect(sign.mock.calls.map(([tag]) => tag)).toEqual([domainTags.vote])
  })
})

describe('keys', () => {
  it('count only with a proof of possession', () => {
    const proofs = [signers[1], signers[1]].map((signer) => signer.sign(possessionTag, signer.publicKey))
    const registered = poolsOf([400, 200, 100]).map((pool, at) => ({
      ...pool,
      key: proofs[at] && { publicKey: signers[at].publicKey, proof: proofs[at] },
    }))
    const proven = proveKeys(bls, registered)
    expect(proven.map(({ provenKey }) => provenKey)).toEqual([undefined, signers[1].publicKey, undefined])
    expect(codeOf(persistent, new Committee({ ...options, pools: proven }))).toBe('keyless-voter')
  })

  it('that candidates share leave each its own draw, so a copy neither silences its owner nor shares its luck', () => {
    const owner = signers.at(-1)
    const copied = pools.map((pool, at) => (at < 3 ? pool : { ...pool, provenKey: owner.publicKey.slice() }))
    const judge = new Committee({ ...options, pools: copied })
    const draws = copied
      .slice(3)
      .map(({ poolId: id }) => new PoolVoter(judge, id, owner).draw(motion.election))
    expect(new Set(draws.map(({ seats }) => seats > 0))).toEqual(new Set([true, false]))
    const victim = new PoolVoter(judge, copied.at(-1).poolId, owner)
    const [{ election }] = victim.schedule(Array.from({ length: 12 }, (_, at) => BigInt(at)))
    expect(codeOf(victim.vote({ ...motion, election }), judge)).toBeUndefined()
  })
})

it.each([
  ['unknown-pool', () => new PoolVoter(committee, poolId(99), signers[0])],
  ['wrong-key', () => new PoolVoter(committee, poolId(1), signers[0])],
  ['out-of-range', () => voters[0].vote({ ...motion, election: 1n << 64n })],
  ['out-of-range', () => voters[0].vote({ ...motion, message: new Uint8Array(1025) })],
  ['out-of-range', () => new Committee({ ...options, nonce: new Uint8Array(31) })],
  ['out-of-range', () => new Committee({ ...options, quorum: fraction(0n) })],
])("a caller's mistake throws %s", (code, call) => {
  expect(call).toThrow(expect.objectContaining({ code }))
})
