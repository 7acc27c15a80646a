import { unwrap } from '@quorate/engine-api/basics'
import { simulate } from '@quorate/engine-api/simulator'
import { frameNote } from '@quorate/praos'
import { expect, it } from 'vitest'
import { faSortition } from '../../src/index.js'
import { notary } from './by-hand.js'

// On a devnet a block comes every 20 s, a round lasts 40 s, B is 5, A and R are 4 rounds and K is 6.
const network = (options) => simulate(faSortition, { seed: 7, crypto: 'modelled', ...options })
const certifiedRounds = (net) =>
  net
    .elections()
    .filter(({ certificateBytes }) => certificateBytes)
    .map(({ election }) => Number(election.replace('round ', '')))
const heightOf = (net, node) => net.node(node).chain.head.header.height
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => first + at)

it('with real signatures, every round is certified across epochs, by about one broadcast', async () => {
  const net = (await network({ nodes: 4, crypto: undefined })).load(1).run('610s')
  expect(certifiedRounds(net)).toEqual(range(1, 14))
  expect(net.result().traffic.certificate.messages).toBeLessThan(1.5 * 3 * 15)
  expect(net.violations()).toEqual([])
})

it('a quorum lost starts a cool-down, the last certificate is recorded, and voting resumes K rounds after it', async () => {
  const net = await network({ nodes: 4 })
  net.run('130s').crash(2, 3).run('60s').restart(2, 3).run('160s')
  expect(net.query(0, 'peras_status')).toMatchObject({
    round: 8,
    seen: { round: 3 },
    recordedRound: 3,
    cooldown: 'no-certificate',
  })
  net.run('180s')
  expect(certifiedRounds(net)).toEqual([1, 2, 3, 9, 10, 11, 12])
  expect(
    net
      .reports()
      .filter(({ node }) => node === 0)
      .map(({ code, atMs }) => [code, atMs]),
  ).toEqual([
    ['cooldown-started', 200_000],
    ['cooldown-ended', 360_000],
  ])
  expect(net.violations()).toEqual([])
})

it('a two-two partition heals, and boosting returns', async () => {
  const net = await network({ nodes: 4 })
  net.partition([0, 1], [2, 3]).run('5m').heal().run('10m')
  expect(net.agreedHeight()).toBeGreaterThan(10)
  expect(certifiedRounds(net)).toEqual(range(12, 21))
  expect(net.violations()).toEqual([])
})

/**
 * Every pool leads every slot, so each side of a partition gains a block a second. Three pools certify two rounds and
 * then stop for five seconds, while node 3 grows alone: their chain has two boosts of 5, and its chain five blocks more.
 */
async function outgrown(options = {}) {
  const net = await network({
    nodes: 4,
    stakes: [26, 26, 26, 22],
    settings: { activeSlotCoefficient: 1 },
    ...options,
  })
  net.partition([0, 1, 2], [3]).run('100500ms').crash(0, 1, 2).run('5s').restart(0, 1, 2).run('1s')
  expect(heightOf(net, 3)).toBeGreaterThan(heightOf(net, 0))
  return { net, boosted: net.node(0).chain.head.header.parent, longer: net.node(3).chain.head.header.parent }
}

it('a boosted chain beats a longer one, also after a restart', async () => {
  const { net, boosted, longer } = await outgrown()
  net.heal().run('10s')
  for (const node of range(0, 3)) {
    const { chain } = net.node(node)
    expect([boosted, longer].map((id) => chain.isAncestor(id, chain.head.header.id))).toEqual([true, false])
  }
  expect(net.violations()).toEqual([])
})

it('a late joiner that hears the longer chain first is given the certificates to choose the boosted one', async () => {
  const { net, boosted, longer } = await outgrown({ nodes: 5, late: [4] })
  const follows = (id) => net.node(4).chain.isAncestor(id, net.node(4).chain.head.header.id)
  net.partition([0, 1, 2], [3, 4]).apply({ do: 'join', nodes: 4 }).run('2s')
  expect(follows(longer)).toBe(true)
  net.heal().run('10s')
  expect([follows(boosted), follows(longer)]).toEqual([true, false])
  expect(net.node(4).status().weight).toBe(net.node(0).status().weight)
  expect(net.query(4, 'peras_status').seen).toEqual(net.query(0, 'peras_status').seen)
})

it('a node that hears too few votes keeps up through the certificates that others pass on', async () => {
  const net = await network({ nodes: 4 })
  for (const round of range(1, 5)) {
    net
      .run(round * 40_000 - 100 - net.elapsedMs)
      .apply({ do: 'cut', from: [0, 1, 2], to: [3] })
      .run('2s')
      .heal()
  }
  net.run('35s')
  expect(net.query(3, 'peras_status')).toMatchObject({ seen: { round: 5 }, cooldown: null })
  expect(net.node(3).status().weight).toBe(net.node(0).status().weight)
})

it('as persistent stake goes offline, lottery votes become needed and keep the rounds certified', async () => {
  const stakes = [...Array(8).fill(100), ...Array(40).fill(5)]
  const passedOn = []
  const observe = ({ event, node }) => {
    const note =
      event.kind === 'note' && node === 7 && net.engine.describe(unwrap(net.engine.decode(event.bytes)))
    if (note.kind === 'certificate') passedOn[note.fields.round] = note.fields.lotteryVotes
  }
  const net = await network({
    nodes: 48,
    stakes,
    committeeSize: 26,
    settings: { adversary: '5%', failureProbability: '1e-3' },
    observe,
  })
  expect(net.query(0, 'sortition_committee')).toMatchObject({
    persistentSeats: 8,
    persistentStake: '800',
    lotterySeats: 18,
  })
  net.run('150s').crash(0).run('175s')
  expect(certifiedRounds(net)).toEqual(range(1, 7))
  // With 80% persistent there is no need of the lottery. With 70%, five seats of 1.11% make up the quorum.
  expect(passedOn.slice(1, 4)).toEqual([0, 0, 0])
  expect(passedOn.slice(4).map((votes) => votes >= 1 && votes <= 5)).toEqual([true, true, true, true])
  expect(net.reports('lottery-votes-certified').length).toBeGreaterThanOrEqual(4 * 47)
  expect(net.violations()).toEqual([])
})

it('two certificates in one round are reported once by every node, with both as evidence', async () => {
  const net = (await network({ nodes: 4 })).run('170s')
  const { seen } = net.query(0, 'peras_status')
  const rival = frameNote(
    notary(await faSortition.create(net.config, { crypto: 'modelled' }), net.keys).certificate(
      seen.round,
      net.engine.genesis,
    ),
  )
  net.inject(3, rival).run('20s')
  const reports = net.reports('certificate-equivocation')
  expect(reports.map(({ node }) => node).sort()).toEqual([0, 1, 2])
  const subjects = reports[0].evidence.map(
    (bytes) => net.engine.describe(unwrap(net.engine.decode(bytes))).fields,
  )
  expect(subjects).toMatchObject([seen, { round: seen.round, block: net.engine.genesis.header.id }])
})

it('a node takes two forms of one certificate from the network, and no more', async () => {
  const taken = []
  const net = await network({
    nodes: 4,
    observe: ({ node, event }) => node === 0 && event.kind === 'note' && taken.push(event.bytes),
  })
  net.crash(1, 2).run('41s')
  taken.length = 0
  const { certificate } = notary(await faSortition.create(net.config, { crypto: 'modelled' }), net.keys)
  for (const pools of [
    [0, 1, 2],
    [0, 1, 3],
    [0, 2, 3],
    [1, 2, 3],
  ])
    net.inject(3, frameNote(certificate(1, net.engine.genesis, pools)))
  net.run('5s')
  expect(taken).toHaveLength(2)
})

it('an epoch whose stake would make the lottery unsafe seats every pool', async () => {
  const net = await network({ nodes: 5, stakes: [100, 100, 100, 100, 1] })
  expect(net.query(0, 'sortition_committee')).toMatchObject({ persistentSeats: 4, lotterySeats: 1 })
  net.command(4, 'stake_set', { stake: '90' }).run('12m')
  expect(net.query(0, 'sortition_committee')).toMatchObject({ epoch: 2, persistentSeats: 5, lotterySeats: 0 })
  expect(net.reports('lottery-suspended')).toHaveLength(5)
  expect(certifiedRounds(net)).toEqual(range(1, 17))
})
