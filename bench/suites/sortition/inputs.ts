import { randomBytes, randomInt } from 'node:crypto'
import { present } from '@quorate/engine-api/basics'
import {
  type Bls,
  Collector,
  Committee,
  type CommitteeOptions,
  encodeCertificate,
  fraction,
  type Motion,
  type Pool,
  PoolVoter,
  type Vote,
} from '@quorate/fa-sortition'
import { readStake } from '../../../apps/harness/src/stake/read.js'
import { vectorPath } from '../../../test-support/vectors.js'
import { drawSigner } from '../leios/election.js'

/** Pools in random order whose stake has a plateau over the top sixth and then a long tail, as mainnet's does. */
export function generatePools(count: number): Pool[] {
  return Array.from({ length: count }, () => {
    const place = Math.random()
    const stake = (7e13 / (1 + (place / 0.13) ** 3.5)) * Math.exp(-12 * place ** 3)
    return { poolId: randomBytes(28).toString('hex'), stake: BigInt(Math.ceil(stake) + randomInt(1e6)) }
  })
}

/** Epoch 535's pools, or as many generated ones. */
export async function mainnetPools(): Promise<{ pools: readonly Pool[]; label: string }> {
  if (!process.env.QUORATE_VECTORS) return { pools: generatePools(2792), label: '2,792 generated pools' }
  return {
    pools: (await readStake({ stake: vectorPath('stake/mainnet-epoch-535.csv') })).pools,
    label: 'epoch 535',
  }
}

/** One election in which every pool that has a seat votes. */
export interface Election {
  readonly options: CommitteeOptions
  readonly motion: Motion
  readonly votes: readonly Vote[]
  readonly certificate: Uint8Array
}

/** Holds an election with fresh keys. `bls` learns from it, so time no verification with the same one. */
export function holdElection(bls: Bls, stake: readonly Pool[], size: number): Election {
  const owners = stake.map((pool) => ({
    ...pool,
    signer: drawSigner(bls),
  }))
  const pools = owners.map(({ poolId, stake, signer }) => ({ poolId, stake, provenKey: signer.publicKey }))
  const options = { pools, size, quorum: fraction(3n, 4n), network: randomBytes(32), nonce: randomBytes(32) }
  const committee = new Committee(options)
  const motion = { election: 1_000_000n, message: randomBytes(32) }
  const votes = owners.flatMap(
    ({ poolId, signer }) => new PoolVoter(committee, poolId, signer).vote(motion) ?? [],
  )
  const collector = new Collector(bls, committee, motion)
  for (const vote of votes) collector.add(vote)
  return {
    options,
    motion,
    votes,
    certificate: encodeCertificate(present(collector.certificate({ everyVoter: true }))),
  }
}
