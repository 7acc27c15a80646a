import { emptyPayload } from '@quorate/engine-api'
import { frameNote } from '@quorate/praos'
import { describe, expect, it } from 'vitest'
import { byHand } from './by-hand.js'

const only = (kind, effects) => effects.filter((effect) => effect.kind === kind)
const votesIn = (sent) =>
  sent.filter(({ kind }) => kind === 'vote').map(({ fields }) => [fields.round, fields.block])

describe('a replica votes', () => {
  it('once a round, for the youngest block that is L slots old, under a duty', async () => {
    const { genesis, extend, start, sentBy } = await byHand()
    const old = extend(extend(genesis, 20), 30)
    extend(old, 31)
    const replica = start()
    expect(votesIn(sentBy(replica.wake(39)))).toEqual([])
    const effects = replica.wake(40)
    expect(votesIn(sentBy(effects))).toEqual([[1, old.header.id]])
    expect(only('send', effects)[0].duty).toEqual({ lane: 'vote', position: [1n] })
    expect(votesIn(sentBy(replica.wake(41)))).toEqual([])
    expect(votesIn(sentBy(start([only('send', effects)[0].bytes]).wake(45)))).toEqual([])
  })

  it.each([
    ['after a certificate that came in time', 79, false, null],
    ['not after one that came late', 80, false, 'late-certificate'],
    ['not after one for another fork', 79, true, 'other-fork'],
  ])('%s', async (_rule, arrival, forked, cooldown) => {
    const { genesis, extend, start, sentBy, certificate } = await byHand()
    const certified = extend(genesis, 20)
    const head = extend(forked ? genesis : certified, 25)
    const replica = start()
    replica.wake(40)
    replica.hear(certificate(1, certified), arrival)
    expect(votesIn(sentBy(replica.wake(80)))).toEqual(cooldown ? [] : [[2, head.header.id]])
    expect(replica.status()).toMatchObject({ round: 2, seen: { round: 1 }, cooldown })
  })
})

describe("a certificate by a committee that is not its chain's", () => {
  /** Blocks before slot 180 each change the nonce of epoch 1, which begins in slot 300. Round 8 is certified. */
  async function certifiedNetwork() {
    const network = await byHand()
    const old = network.extend(network.genesis, 20)
    const side = network.extend(old, 290)
    const head = network.extend(network.extend(old, 100), 291)
    const replica = network.start()
    replica.hear(network.certificate(8, head), 321)
    return { ...network, old, side, head, replica }
  }

  it.each(['old', 'side'])('does not stop a replica from voting: one for the %s block', async (named) => {
    const { replica, certificate, sentBy, head, ...blocks } = await certifiedNetwork()
    replica.hear(certificate(9, blocks[named]), 360)
    expect(votesIn(sentBy(replica.wake(360)))).toEqual([[9, head.header.id]])
  })

  it('is not the newest seen when a side fork records it, until that fork is preferred', async () => {
    const { replica, certificate, extend, chain, side, head } = await certifiedNetwork()
    const entry = extend(side, 361, certificate(9, side))
    chain.head = head
    replica.step({ kind: 'block', entry }, 361)
    expect(replica.status().seen.round).toBe(8)
    chain.head = entry
    expect(replica.status().seen.round).toBe(9)
  })

  it('does not stand in for the true certificate of the same block', async () => {
    const { replica, certificate, vote, extend, chain, side, head } = await certifiedNetwork()
    const entry = extend(side, 361, certificate(9, { ...head, state: side.state }))
    chain.head = head
    replica.step({ kind: 'block', entry }, 361)
    const effects = [0, 1, 2].flatMap((pool) => replica.hear(vote(9, head, pool), 362))
    expect(effects).toMatchObject([{ kind: 'boost', block: head.header.id }])
    expect(replica.status().seen.round).toBe(9)
  })
})

describe('a replica counts', () => {
  it('a quorum at exactly three of four, boosts by B with a proof that passes as a note, and tallies once', async () => {
    const { genesis, extend, start, vote, judgeNote } = await byHand()
    const block = extend(genesis, 20)
    const replica = start()
    replica.wake(40)
    const boosts = [1, 1, 2, 3, 0].map((pool) => only('boost', replica.hear(vote(1, block, pool), 41)))
    expect(boosts).toMatchObject([[], [], [], [{ key: 'round 1', block: block.header.id, weight: 5n }], []])
    expect(judgeNote(boosts[3][0].proof.subarray(2), 9999).ok).toBe(true)
    expect(only('tally', replica.wake(80))).toMatchObject([
      { election: 'round 1', weight: 4n, quorum: 3n, total: 4n },
    ])
    replica.hear(vote(1, block, 0), 81)
    expect(only('tally', replica.wake(120))).toEqual([])
  })

  it("only a pool's first vote, and reports its second once", async () => {
    const { genesis, extend, start, vote } = await byHand()
    const [left, right] = [extend(genesis, 20), extend(genesis, 21)]
    const replica = start()
    const evidence = [vote(1, left, 1), vote(1, right, 1)]
    const effects = [...evidence, evidence[1], vote(1, right, 2), vote(1, right, 3)].flatMap((bytes) =>
      replica.hear(bytes, 41),
    )
    expect(effects).toMatchObject([{ code: 'vote-equivocation', evidence: evidence.map(frameNote) }])
  })

  it.each([
    [false, 1],
    [true, 0],
  ])('and, having heard a certificate: %s, sends %d within the round', async (heard, count) => {
    const { genesis, start, vote, certificate, sentBy } = await byHand()
    const replica = start()
    replica.wake(40)
    for (const pool of [0, 1, 2]) replica.hear(vote(1, genesis, pool), 41)
    if (heard) replica.hear(certificate(1, genesis), 42)
    const sent = sentBy([...replica.wake(70), ...replica.wake(79)])
    expect(sent.filter(({ kind }) => kind === 'certificate')).toHaveLength(count)
  })
})

describe('a leader records the newest certificate', () => {
  const recordedAt = async (slot, rounds) => {
    const { genesis, extend, start, certificate, sentBy } = await byHand()
    const parent = extend(genesis, 20)
    const replica = start()
    for (const round of rounds) replica.hear(certificate(round, parent), slot)
    replica.wake(slot)
    const built = { kind: 'built', parent: parent.header.id, timeMs: slot * 1000, payloads: [emptyPayload] }
    const [block] = sentBy(replica.step(built, slot))
    return block.fields.certificate?.round
  }

  it('only if round r - 2 has none, counting genesis as round 0', async () => {
    expect(await recordedAt(80, [1])).toBeUndefined()
    expect(await recordedAt(160, [1, 2])).toBeUndefined()
    expect(await recordedAt(200, [1, 2])).toBe(2)
    expect(await recordedAt(160, [1, 3])).toBe(3)
  })

  it('only while it is at most A rounds old', async () => {
    expect([await recordedAt(279, [2]), await recordedAt(280, [2])]).toEqual([2, undefined])
  })
})

it('a certificate in a block becomes the newest seen, and is imported for its boost', async () => {
  const { genesis, extend, start, certificate } = await byHand()
  const certified = extend(genesis, 20)
  const bytes = certificate(2, certified)
  const replica = start()
  expect(replica.step({ kind: 'block', entry: extend(certified, 200, bytes) }, 200)).toEqual([
    { kind: 'import', bytes: frameNote(bytes) },
  ])
  expect(replica.status()).toMatchObject({ seen: { round: 2 }, recordedRound: 2 })
})
