import { readFileSync } from 'node:fs'
import { encodeBitfield, signatureTag } from '@quorate/praos/bls'
import { hex } from '@scure/base'
import { describe, expect, test } from 'vitest'
import { readVector, vectorPath } from '../../../test-support/vectors.js'
import * as leios from '../src/rules.js'
import { poolId, quorum } from './fixtures.js'

const vector = (name) => readVector(`leios/vectors/${name}.json`)
const keyOf = ({ publicKey, proof }) => ({ publicKey: hex.decode(publicKey), proof: hex.decode(proof) })
const poolsOf = (pools) =>
  pools.map((pool, index) => ({
    poolId: pool.poolId ?? poolId(index),
    stake: BigInt(pool.stake),
    key: keyOf(pool),
  }))

function expectBlock({ blockCbor, expected }) {
  const block = leios.decodeCardanoBlock(hex.decode(blockCbor)).value
  const { announcement, certificate } = block
  const { signerSeats: _, ...fields } = expected
  expect({
    headerHash: hex.encode(block.headerHash),
    blockNumber: Number(block.blockNumber),
    slot: Number(block.slot),
    prevHash: hex.encode(block.previousHash),
    bodySize: block.bodySize,
    bodyHash: hex.encode(block.bodyHash),
    containsLeiosCert: certificate !== null,
    ebAnnouncement: { hash: hex.encode(announcement.hash), size: announcement.size },
    transactions: block.transactionCount,
    certificate: certificate && {
      cbor: hex.encode(leios.encodeCertificate(certificate)),
      signers: hex.encode(certificate.signers),
      signature: hex.encode(certificate.signature),
    },
  }).toEqual(fields)
  return block
}

describe.each(['fast', 'portable'])('%s', async (crypto) => {
  const bls = await leios.loadBls(crypto)

  function expectProof(key, { validUnderPopDst, validUnderSigDst }) {
    const holds = (profile) => leios.verifyKey(bls, key, profile).ok
    expect([holds('cardano'), holds('blueprint')]).toEqual([validUnderPopDst, validUnderSigDst])
  }

  function expectCertificate(committee, hash, certificate, { validOverCborHash, validOverRawHash }) {
    const under = (profile) => leios.verifyCertificate(bls, { ...committee, profile }, hash, certificate)
    expect([under('cardano').ok, under('blueprint').ok]).toEqual([validOverCborHash, validOverRawHash])
    expect(under('blueprint')).toMatchObject({ code: 'bad-signature', otherProfile: 'cardano' })
  }

  test.each(vector('proofs-of-possession').cases)('proof $name', (item) => {
    expectProof(keyOf(item), item.expected)
    if (!item.secretKey) return
    const profile = item.expected.validUnderPopDst ? 'cardano' : 'blueprint'
    for (const publicSeed of [false, true]) {
      expect(leios.proveKey(bls.signer(hex.decode(item.secretKey), { publicSeed }), profile)).toEqual(
        keyOf(item),
      )
    }
  })

  test.each(vector('invalid-points').cases)('a $group point $reason', ({ group, bytes, expected }) => {
    expect((group === 'G1' ? bls.isSignature : bls.isKey)(hex.decode(bytes))).toBe(expected.decodes)
  })

  test('both testnet certificates', () => {
    const { pools, certificates, committeeSize, totalActiveStake } = vector('certificates-musashi-testnet')
    const committee = leios.selectCommittee(bls, poolsOf(pools), { size: committeeSize, quorum, epoch: 8 })
    expect([committee.totalStake, certificates.length]).toEqual([BigInt(totalActiveStake), 2])
    for (const { announcingRbHash, signers, signature, expected } of certificates) {
      const certificate = { signers: hex.decode(signers), signature: hex.decode(signature) }
      expectCertificate(committee, hex.decode(announcingRbHash), certificate, expected)
    }
  })

  test("the devnet's blocks, and their certificate rebuilt from votes", () => {
    const devnet = vector('blocks-devnet-rc-2026w41')
    const [block, certifying] = [devnet.announcing, devnet.certifying].map(expectBlock)
    const committee = leios.selectCommittee(bls, poolsOf(devnet.seats), { size: 900, quorum })
    expect(leios.verifyCertifyingBlock(bls, committee, certifying, { block, gapSlots: 14 }).ok).toBe(true)
    expectCertificate(committee, block.headerHash, certifying.certificate, devnet.expected)
    const collector = new leios.VoteCollector(bls, committee, block.headerHash)
    for (const { seat, cbor } of devnet.derivedVotes) {
      const vote = leios.signVote(
        bls.signer(hex.decode(devnet.seats[seat].secretKey)),
        block.headerHash,
        seat,
      )
      expect(hex.encode(leios.encodeVote(vote))).toBe(cbor)
      collector.add(vote)
    }
    expect(collector.certificate()).toEqual(certifying.certificate)
  })

  test('the 1,000-seat golden certificate, byte for byte', () => {
    const golden = vector('certificate-cardano-base-golden')
    const message = hex.decode(golden.message)
    const distinct = Array.from({ length: 256 }, (_, fill) => {
      const signer = bls.signer(leios.deriveSecretKey(new Uint8Array(32).fill(fill)), { publicSeed: true })
      return { key: signer.publicKey, signature: signer.sign(signatureTag, message) }
    })
    const seats = Array.from({ length: golden.seats }, (_, seat) => distinct[(seat + 1) % 256])
    const signature = bls.aggregate(seats.map((seat) => seat.signature))
    const signers = encodeBitfield(seats.keys(), golden.seats)
    expect(hex.encode(leios.encodeCertificate({ signers, signature }))).toBe(golden.cbor)
    for (const keys of [seats.map((seat) => seat.key), [hex.decode(golden.aggregatePublicKey)]]) {
      expect(bls.verify([{ scheme: golden.signatureDst, keys, message, signature }])).toEqual([
        golden.expected.valid,
      ])
    }
    for (const { seed, secretKey, publicKey } of golden.derivedKeys) {
      expect(hex.encode(leios.deriveSecretKey(hex.decode(seed)))).toBe(secretKey)
      expect(hex.encode(distinct[hex.decode(seed)[0]].key)).toBe(publicKey)
    }
  })

  test("cardano-cli's key files", () => {
    const { signingKey, verificationKey, possessionProof, expected } = vector('cardano-cli-key-files')
    const [secret, publicKey, proof] = [signingKey, verificationKey, possessionProof].map((envelope) => {
      const file = leios.decodeKeyFile(JSON.stringify(envelope))
      const { type, cborHex } = envelope
      expect(JSON.parse(leios.encodeKeyFile(file, { legacyType: true }))).toMatchObject({ type, cborHex })
      return file.bytes
    })
    expect(bls.signer(secret).publicKey).toEqual(publicKey)
    expect(hex.encode(leios.cardanoHash(publicKey))).toBe(expected.keyHash)
    expectProof({ publicKey, proof }, expected)
  })

  test("the ledger's golden pool registration", () => {
    const { cbor, expected } = vector('pool-registration')
    const params = leios.decodePoolRegistration(hex.decode(cbor)).value
    expect(params).toMatchObject({
      operator: hex.decode(expected.operator),
      vrfKeyHash: hex.decode(expected.vrfKeyHash),
      blsKey: keyOf(expected),
      pledge: BigInt(expected.pledge),
      cost: BigInt(expected.cost),
      margin: leios.fraction(...expected.margin.map(BigInt)),
      rewardAccount: hex.decode(expected.rewardAccount),
    })
    expect(hex.encode(leios.encodePoolRegistration(params))).toBe(cbor)
    expectProof(params.blsKey, expected)
  })

  test('the golden vote', () => {
    const { cbor, expected } = vector('vote-golden')
    const vote = leios.decodeVote(hex.decode(cbor), { strict: true }).value
    const { announcingRbHash, seat, signature } = expected
    expect(vote).toEqual({
      announcingRbHash: hex.decode(announcingRbHash),
      seat,
      signature: hex.decode(signature),
    })
    expect([hex.encode(leios.encodeVote(vote)), bls.isSignature(vote.signature)]).toEqual([cbor, true])
  })

  test("the testnet's block of 154 seats", () => {
    const item = vector('block-testnet-rc-2026w44')
    const { certificate } = expectBlock(item)
    expect(encodeBitfield(item.expected.signerSeats, item.seats)).toEqual(certificate.signers)
    expect(bls.isSignature(certificate.signature)).toBe(true)
  })
})

test("mainnet's committee in epoch 500", () => {
  const [, ...rows] = readFileSync(vectorPath('stake/mainnet-epoch-500.csv'), 'utf8').trim().split('\n')
  const pools = rows.map((row) => row.split(',')).map(([poolId, stake]) => ({ poolId, stake: BigInt(stake) }))
  const { committee, smallestSize } = leios.assessCommittee(undefined, pools, {
    size: 900,
    quorum,
    offline: leios.fraction(0n),
  })
  expect({
    pools: pools.length,
    zeroStakePools: pools.filter(({ stake }) => stake === 0n).length,
    totalActiveStake: String(committee.totalStake),
    fewestSeatsForThreeQuarters: smallestSize,
    seat0: committee.seats[0].poolId,
    seat899: committee.seats[899].poolId,
    stakeOfTop900: String(committee.seatedStake),
  }).toEqual(vector('committee-mainnet-epoch-500').expected)
})
