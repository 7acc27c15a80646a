import { describe, expect, test } from 'vitest'
import { modelChain, plainPraos } from '../model-chain.js'

const stake = (amount) => ({ field: 'stake', stake: amount })
const key = (votingKey) => ({ field: 'key', key: votingKey })

describe('a change in a block', () => {
  test('gives a new pool its stake and key two epochs later', async () => {
    const { genesis, extend, refusal, members } = await modelChain(plainPraos, { stakes: [1n, 0n] })
    const joiner = members[1]
    const changes = [joiner.signChange(1, key(joiner.votingKey(1))), joiner.signChange(1, stake(5n))]
    const joined = extend(genesis, 99, { changes })
    expect([199, 200].map((slot) => refusal(joined, slot, { by: 1 }))).toEqual(['unknown-issuer', undefined])
    const { epoch } = extend(joined, 200).state
    expect(epoch.totalStake).toBe(6n)
    expect(epoch.pools.get(joiner.poolId).key.registeredEpoch).toBe(0)
  })

  test('rotates a key without altering the epochs before, and a renewal keeps it usable', async () => {
    const { genesis, extend, members, engine } = await modelChain(plainPraos)
    const [pool] = members
    const rotated = extend(genesis, 1, { changes: [pool.signChange(1, key(pool.votingKey(1)))] })
    const renewed = extend(rotated, 100, { changes: [pool.signChange(2, key(pool.votingKey(1)))] })
    const epochs = [100, 200, 300].map((slot) => engine.network.epochAt(renewed.state, slot))
    expect(epochs.map(({ pools }) => pools.get(pool.poolId).key.registeredEpoch)).toEqual([0, 1, 2])
    expect(epochs.map((epoch) => pool.signerIn(epoch).publicKey)).toEqual(
      [0, 1, 1].map((sequence) => pool.votingKey(sequence).publicKey),
    )
  })

  test('cannot be replayed, on this network or another', async () => {
    const { genesis, extend, refusal, members } = await modelChain(plainPraos)
    const change = members[1].signChange(1, stake(5n))
    expect(refusal(extend(genesis, 1, { changes: [change] }), 900, { changes: [change] })).toBe(
      'change-replayed',
    )
    expect(refusal(genesis, 1, { changes: [change, change] })).toBe('change-replayed')
    const other = await modelChain(plainPraos, { slotMs: 5 })
    expect(other.refusal(other.genesis, 1, { changes: [change] })).toBe('bad-signature')
  })

  test("needs the pool's signature and a proof of possession", async () => {
    const { genesis, refusal, members } = await modelChain(plainPraos)
    const [one, other] = members
    const forged = { ...one.signChange(1, stake(0n)), poolKey: other.signChange(1, stake(0n)).poolKey }
    const unproved = one.signChange(1, key({ ...one.votingKey(1), proof: one.votingKey(2).proof }))
    expect(refusal(genesis, 1, { changes: [forged] })).toBe('bad-signature')
    expect(refusal(genesis, 1, { changes: [unproved] })).toBe('bad-signature')
  })

  test('is bounded in how far ahead it runs and how many a block holds', async () => {
    const { genesis, refusal, members } = await modelChain(plainPraos)
    const numbered = (sequence) => members[0].signChange(sequence, stake(5n))
    const run = (length) => Array.from({ length }, (_item, index) => numbered(index + 1))
    expect(refusal(genesis, 1, { changes: [numbered(16)] })).toBeUndefined()
    expect(refusal(genesis, 1, { changes: [numbered(17)] })).toBe('change-too-far-ahead')
    expect([64, 65].map((length) => refusal(genesis, 1, { changes: run(length) }))).toEqual([
      undefined,
      'malformed-block',
    ])
  })

  test('cannot add a pool to a full registry', async () => {
    const { genesis, refusal, members } = await modelChain(plainPraos, { stakes: [1n, 0n] })
    const holding = (poolCount) => {
      const { registry } = genesis.state
      const state = {
        ...genesis.state,
        registry: { ...registry, pending: { ...registry.pending, poolCount } },
      }
      return refusal({ ...genesis, state }, 1, { changes: [members[1].signChange(1, stake(1n))] })
    }
    expect([holding(65_535), holding(65_536)]).toEqual([undefined, 'registry-full'])
  })

  test('cannot take away the last stake', async () => {
    const { genesis, refusal, members } = await modelChain(plainPraos, { stakes: [1n, 1n] })
    const changes = members.map((member) => member.signChange(1, stake(0n)))
    expect(refusal(genesis, 1, { changes: changes.slice(1) })).toBeUndefined()
    expect(refusal(genesis, 1, { changes })).toBe('no-stake-left')
  })

  test('may only be to the key of a genesis pool, unless stake is self-declared', async () => {
    const settings = { stakes: [1n, 0n], selfDeclaredStake: false }
    const { genesis, refusal, members } = await modelChain(plainPraos, settings)
    const codeOf = (member, amendment) => refusal(genesis, 1, { changes: [member.signChange(1, amendment)] })
    expect(codeOf(members[0], key(undefined))).toBeUndefined()
    expect(codeOf(members[0], stake(9n))).toBe('stake-is-fixed')
    expect(codeOf(members[1], key(members[1].votingKey(1)))).toBe('stake-is-fixed')
  })
})
