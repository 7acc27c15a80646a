import { randomBytes, randomInt } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import blst from '@chainsafe/blst'
import { assert, type Crypto, present, toId } from '@quorate/engine-api/basics'
import {
  type Bls,
  type Certificate,
  type Committee,
  deriveSecretKey,
  fraction,
  type KeyedPool,
  loadBls,
  type Signer,
  selectCommittee,
  signVote,
  type Vote,
  VoteCollector,
} from '@quorate/leios-committee/rules'
import { encodeBitfield } from '@quorate/praos/bls'

export const quorum = fraction(3n, 4n)

/** A committee, a vote from every seat, and a certificate of four seats in five. */
export interface Election {
  readonly committee: Committee
  readonly hash: Uint8Array
  readonly votes: readonly Vote[]
  readonly signers: readonly number[]
  readonly certificate: Certificate
}

/** Pools with no keys, whose stakes are close enough that any four in five are a quorum. */
export function drawPools(count: number): KeyedPool[] {
  return Array.from({ length: count }, () => ({
    poolId: randomBytes(28).toString('hex'),
    stake: BigInt(randomInt(50e12, 52e12)),
  }))
}

/** Writes a stake file, with the keys of the pools that have one, and gives its name in `folder`. */
export function writeStake(
  folder: string,
  pools: readonly KeyedPool[],
  name = `${pools.length}.csv`,
): string {
  const header = pools.some(({ key }) => key) ? 'pool_id,stake,bls_key,bls_proof' : 'pool_id,stake'
  const rows = pools.map(({ poolId, stake, key }) =>
    [poolId, stake, ...(key ? [key.publicKey, key.proof].map(toId) : [])].join(),
  )
  writeFileSync(join(folder, name), [header, ...rows].join('\n'))
  return name
}

/** A fresh key that signs as fast as a public one may. */
export function drawSigner(bls: Bls): Signer {
  return bls.signer(deriveSecretKey(randomBytes(32)), { publicSeed: true })
}

/** The points start + i * step, which cost an addition each where unrelated ones would cost a multiplication. */
function progression<P extends blst.PublicKey | blst.Signature>(
  sum: (points: P[]) => P,
  [start, step]: readonly P[],
  count: number,
): Uint8Array[] {
  let point = present(start)
  return Array.from({ length: count }, () => {
    point = sum([point, present(step)])
    return new Uint8Array(point.toBytes())
  })
}

/** A fresh election. Its keys are seated without proofs, which have rows of their own. */
export async function drawElection(seatCount: number): Promise<Election> {
  const bls = await loadBls('fast')
  const hash = new Uint8Array(randomBytes(32))
  const pair = [0, 1].map(() => drawSigner(bls))
  const keyPoints = pair.map(({ publicKey }) => blst.Signature.fromBytes(publicKey))
  const votePoints = pair.map((signer) => blst.PublicKey.fromBytes(signVote(signer, hash, 0).signature))
  const keys = progression(blst.aggregateSignatures, keyPoints, seatCount)
  const signatures = progression(blst.aggregatePublicKeys, votePoints, seatCount)

  const keyless = selectCommittee(undefined, drawPools(seatCount), { size: seatCount, quorum })
  const seats = keyless.seats.map((seat) => ({ ...seat, keyless: undefined, publicKey: keys[seat.index] }))
  const absent = new Set<number>()
  while (absent.size < Math.floor(seatCount / 5)) absent.add(randomInt(seatCount))
  const signers = [...seats.keys()].filter((seat) => !absent.has(seat))
  const total = blst.aggregateSerializedPublicKeys(signers.map((seat) => present(signatures[seat])))
  return {
    committee: { ...keyless, seats, keys },
    hash,
    votes: signatures.map((signature, seat) => ({ announcingRbHash: hash, seat, signature })),
    signers,
    certificate: { signers: encodeBitfield(signers, seatCount), signature: total.toBytes() },
  }
}

/** A verifier that has decoded the committee's keys and seen nothing else. */
export async function verifierFor({ committee }: Election, crypto: Crypto): Promise<Bls> {
  const bls = await loadBls(crypto)
  assert(committee.keys.every(bls.isKey), 'the keys are valid')
  return bls
}

/** Passes votes through a collector, and checks how many it counts. */
export function collect(
  bls: Bls,
  { committee, hash }: Election,
  votes: readonly Vote[],
  valid: number,
): void {
  const collector = new VoteCollector(bls, committee, hash)
  for (const vote of votes) collector.add(vote)
  assert(collector.tally().votes === valid, 'exactly the true votes are counted')
}
