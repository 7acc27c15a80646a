import { deriveSecretKey, loadBls } from '@quorate/praos/bls'
import { fraction } from '@quorate/praos/exact'
import { expect, test } from 'vitest'
import {
  advanceEpoch,
  committeeOf,
  createKeyRegistry,
  registerPools,
  updateParameters,
  updateStake,
} from '../../src/engine/registry.js'
import { proveKey } from '../../src/keys.js'

const bls = await loadBls()
const id = (number) => String(number).repeat(56)
const keyOf = (number, profile?) =>
  proveKey(bls.signer(deriveSecretKey(new Uint8Array(32).fill(number))), profile)
const pools = [
  { poolId: id(1), stake: 6n, key: keyOf(1) },
  { poolId: id(2), stake: 4n, key: keyOf(2) },
]
const genesis = createKeyRegistry(bls, pools, { epoch: 10, size: 3, quorum: fraction(3n, 4n) })
const seatsIn = (registry, epoch) => committeeOf(advanceEpoch(registry, epoch)).seats
const register = (registry, poolId, blsKey) => registerPools(bls, registry, [{ poolId, blsKey }]).registry

test('a new key serves from the second boundary, and no past committee changes', () => {
  const before = committeeOf(genesis)
  const rotated = register(genesis, id(1), keyOf(3))
  expect([10, 11, 12].map((epoch) => seatsIn(rotated, epoch)[0].publicKey)).toEqual(
    [1, 1, 3].map((number) => keyOf(number).publicKey),
  )
  expect(committeeOf(genesis)).toEqual(before)
})

test("a key expires by the committee's epoch, and its seat keeps its weight", () => {
  expect(seatsIn(genesis, 30)[0].keyless).toBeUndefined()
  expect(seatsIn(genesis, 31)[0]).toMatchObject({ keyless: 'expired', lastEpoch: 30, stake: 6n })
})

test('a new pool ages from its registration, and a re-registration, of the same key too, from the next epoch', () => {
  const registry = register(register(advanceEpoch(genesis, 20), id(1), keyOf(1)), id(3), keyOf(3))
  expect(seatsIn(registry, 22).map(({ stake, lastEpoch }) => [stake, lastEpoch])).toEqual([
    [6n, 41],
    [4n, 30],
    [0n, 40],
  ])
})

test('a key with a bad proof is rejected at once, and leaves its pool with none, as no key does', () => {
  const { registry, rejected } = registerPools(bls, genesis, [
    { poolId: id(1), blsKey: { ...keyOf(3), proof: keyOf(1).proof } },
    { poolId: id(2), blsKey: null },
    { poolId: id(3), blsKey: keyOf(3, 'blueprint') },
  ])
  expect(rejected).toEqual([
    { poolId: id(1), proof: 'bad-proof' },
    { poolId: id(3), proof: 'other-profile' },
  ])
  expect(seatsIn(registry, 12).map(({ keyless }) => keyless)).toEqual(['bad-proof', 'none', 'other-profile'])
})

test('stake and parameters pass through the same pipeline', () => {
  const staked = updateStake(genesis, [{ poolId: id(2), stake: 14n }])
  const registry = updateParameters(updateParameters(staked, { size: 1 }), { quorum: fraction(1n, 2n) })
  const summary = ({ seats, quorumStake }) => [seats.map(({ poolId }) => poolId), quorumStake]
  expect(summary(committeeOf(advanceEpoch(registry)))).toEqual([[id(1), id(2)], 8n])
  expect(summary(committeeOf(advanceEpoch(advanceEpoch(registry))))).toEqual([[id(2)], 10n])
  expect(advanceEpoch(registry, 12)).toEqual(advanceEpoch(advanceEpoch(registry)))
})

test.each([
  ['unknown-pool', () => updateStake(genesis, [{ poolId: id(3), stake: 1n }])],
  ['bad-pool-id', () => register(genesis, 'pool', null)],
  ['bad-parameter', () => updateParameters(genesis, { size: 65_537 })],
  ['bad-epoch', () => advanceEpoch(genesis, 9)],
])('a mistake throws %s', (code, call) => expect(call).toThrow(expect.objectContaining({ code })))
