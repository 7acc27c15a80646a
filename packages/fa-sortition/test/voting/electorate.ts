import { deriveSeed, encodeUint64 } from '@quorate/engine-api/basics'
import { Collector, Committee, deriveSecretKey, fraction, PoolVoter } from '../../src/index.js'

export const motion = { election: 7n, message: new Uint8Array(32).fill(9) }

/** Gives pools keys from a fixed seed, and seats them. `change` makes a second committee of the same pools. */
export function electorate(bls, stakes, size, quorum = fraction(3n, 4n)) {
  const signers = stakes.map((_pool, index) =>
    bls.signer(deriveSecretKey(deriveSeed(encodeUint64(index), 'test')), { publicSeed: true }),
  )
  const pools = stakes.map((pool, index) => ({ ...pool, provenKey: signers[index].publicKey }))
  const seat = (change = {}) => {
    const committee = new Committee({
      pools,
      size,
      quorum,
      network: new Uint8Array(32),
      nonce: new Uint8Array(32),
      ...change,
    })
    const voters = pools.map(({ poolId }, index) => new PoolVoter(committee, poolId, signers[index]))
    const votesFor = (subject) =>
      voters.flatMap((voter) => voter.vote(subject) ?? []).sort((a, b) => a.voter - b.voter)
    const certify = (votes, options = undefined) => {
      const collector = new Collector(bls, committee, votes[0])
      for (const vote of votes) collector.add(vote)
      return collector.certificate(options)
    }
    return { committee, voters, votesFor, certify }
  }
  return { ...seat(), pools, signers, seat }
}
