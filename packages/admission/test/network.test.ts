import { simulate } from '@quorate/engine-api/simulator'
import { describe, expect, test } from 'vitest'
import { admission } from '../src/index.js'

const heightOf = (net, node) => Number(net.node(node).chain.head.header.height)
const rosterOf = (net, node = 0) =>
  net.query(node, 'admission_status').roster.map(({ id, seated }) => ({
    node: net.keys.findIndex((keys) => net.engine.identify(keys) === id),
    seated,
  }))
const seatedOf = (net, node = 0) =>
  rosterOf(net, node).flatMap((member) => (member.seated ? [member.node] : []))
const withCandidate = (options = {}) =>
  simulate(admission, { nodes: 5, stakes: [1, 1, 1, 1, 0], seed: 3, ...options })

function approveBy(net, nodes, candidate = 4) {
  for (const node of nodes) net.command(node, 'admission_approve', { candidate: `$node:${candidate}` })
  return net
}

describe('consensus', () => {
  test('a healthy network finalizes a block every blockMs, in round 0', async () => {
    const net = await simulate(admission, { nodes: 4, seed: 1 })
    net.load(5).run('2m')
    expect(net.violations()).toEqual([])
    expect(net.agreedHeight()).toBeGreaterThanOrEqual(23)
    expect(net.elections().filter(({ election }) => !election.endsWith('/0'))).toEqual([])
  })

  test('a two-two partition stops the chain, and it goes on once healed', async () => {
    const net = await simulate(admission, { nodes: 4, seed: 7 })
    net.partition([0, 1], [2, 3]).run('5m')
    expect([0, 1, 2, 3].map((node) => heightOf(net, node))).toEqual([0, 0, 0, 0])
    net.heal().run('3m')
    expect(net.violations()).toEqual([])
    expect(net.agreedHeight()).toBeGreaterThan(30)
  })

  test.each([
    { stakes: [6, 1, 1, 1], moves: false },
    { stakes: [7, 1, 1, 1], moves: true },
  ])('one node of $stakes finalizes alone only with over two thirds', async ({ stakes, moves }) => {
    const net = await simulate(admission, { nodes: 4, stakes, seed: 2 })
    net.partition([0]).run('3m')
    expect(heightOf(net, 0) > 0).toBe(moves)
    expect(heightOf(net, 1)).toBe(0)
  })

  test('three of four go on without the fourth, which catches up later', async () => {
    const net = await simulate(admission, { nodes: 4, seed: 4 })
    net.load(2).crash(3).run('3m')
    expect(heightOf(net, 0)).toBeGreaterThan(20)
    net.restart(3).run('3m')
    expect(net.violations()).toEqual([])
    expect(heightOf(net, 3)).toBeGreaterThanOrEqual(heightOf(net, 0) - 1)
  })

  test('the chain moves when two in five messages are lost', async () => {
    const net = await simulate(admission, { nodes: 4, seed: 5, link: { loss: 0.4 } })
    net.run('5m')
    expect(net.violations()).toEqual([])
    expect(net.agreedHeight()).toBeGreaterThan(20)
  })

  test.each([1, 2])('crashes while signing and ambushes break nothing (seed %i)', async (seed) => {
    const net = await simulate(admission, { nodes: 4, seed, blockMs: 1000 })
    net.load(2)
    for (let turn = 0; turn < 8; turn++) {
      net.apply({ do: 'crash', nodes: [turn % 4, (turn + seed) % 4], when: 'signing', for: '2s' }).run('10s')
      net.apply({ do: 'ambush', for: '8s', down: '1s' }).run('15s')
    }
    net.run('1m')
    expect(net.violations()).toEqual([])
    expect(net.reports('duty-broken')).toEqual([])
    expect(net.agreedHeight()).toBeGreaterThan(60)
  })

  test('the same seed gives the same run on both back ends', async () => {
    const digests = []
    for (const crypto of ['fast', 'portable']) {
      const net = await simulate(admission, { nodes: 4, seed: 6, crypto })
      digests.push(net.load(1).run('30s').digest())
      expect(net.engine.crypto).toBe(crypto)
    }
    expect(digests[0]).toBe(digests[1])
  })
})

describe('admission', () => {
  test('a request alone admits nobody, nor does half of the power', async () => {
    const net = await withCandidate()
    net.command(4, 'admission_request').run('1m')
    expect(net.query(0, 'admission_replica').candidates).toEqual([net.engine.identify(net.keys[4])])
    approveBy(net, [0, 1]).run('1m')
    expect(rosterOf(net)).toHaveLength(4)
    approveBy(net, [2]).run('30s')
    expect(seatedOf(net)).toEqual([0, 1, 2, 3, 4])
    expect(net.violations()).toEqual([])
  })

  test("approvals admit nobody without the candidate's consent, or once withdrawn or lapsed", async () => {
    const net = await withCandidate()
    approveBy(net, [0, 1]).command(2, 'admission_approve', { candidate: '$node:4', forMs: 30_000 })
    approveBy(net, [3]).run('1m').command(3, 'admission_withdraw')
    net.command(4, 'admission_request').run('1m')
    expect(rosterOf(net)).toHaveLength(4)
  })

  test("the newcomer's votes carry the chain when a founder stops", async () => {
    const net = await withCandidate({ blockMs: 20, link: { latency: 20 } })
    approveBy(net.command(4, 'admission_request'), [0, 1, 2]).run('5s').crash(0)
    const before = heightOf(net, 1)
    net.run('5s')
    expect(heightOf(net, 1)).toBeGreaterThan(before + 5)
    const voters = net.node(1).chain.head.block.votes.signatures.map(({ voter }) => voter)
    expect(voters).toContain(net.engine.identify(net.keys[4]))
  })

  test('an offline newcomer stays on standby, and a lone validator is not halted by it', async () => {
    const net = await simulate(admission, { nodes: 2, stakes: [1, 0], seed: 8 })
    approveBy(net.command(1, 'admission_request'), [0], 1).run('2s').crash(1).run('2m')
    expect(rosterOf(net)).toEqual([
      { node: 0, seated: true },
      { node: 1, seated: false },
    ])
    expect(heightOf(net, 0)).toBeGreaterThan(20)
    net.restart(1).run('3m')
    expect(seatedOf(net)).toEqual([0, 1])
    expect(net.violations()).toEqual([])
  })

  test('a newcomer waits on standby until a removal frees a seat', async () => {
    const net = await withCandidate({ settings: { seats: 4 } })
    approveBy(net.command(4, 'admission_request'), [0, 1, 2]).run('1m')
    expect(rosterOf(net).at(-1)).toEqual({ node: 4, seated: false })
    expect(() => net.command(4, 'admission_remove', { validator: '$node:3' })).toThrow(/no seat/)
    for (const node of [0, 1, 2]) net.command(node, 'admission_remove', { validator: '$node:3' })
    net.run('3m')
    expect(rosterOf(net).map(({ node }) => node)).toEqual([0, 1, 2, 4])
    expect(seatedOf(net)).toEqual([0, 1, 2, 4])
    expect(net.violations()).toEqual([])
  })

  test('an admission ordered during a partition takes effect after it', async () => {
    const net = await withCandidate()
    net.run('20s').partition([0, 1, 4], [2, 3])
    approveBy(net.command(4, 'admission_request'), [0, 1, 2, 3]).run('2m')
    expect(rosterOf(net)).toHaveLength(4)
    net.heal().run('3m')
    expect(seatedOf(net, 3)).toEqual([0, 1, 2, 3, 4])
    expect(net.violations()).toEqual([])
  })

  test('a key that runs on two nodes is reported, and removed on proof of its double vote', async () => {
    const net = await simulate(admission, { nodes: 4, seed: 9 })
    net.load(2).twin(3).partition([0, 1, 3], [2, '3b']).run('1s')
    for (let turn = 0; turn < 6; turn++) net.partition([0, 3], [1, 2, '3b']).run('13s').heal().run('20s')
    net.run('3m')
    expect(net.reports('equivocation')[0].evidence).toHaveLength(2)
    expect(seatedOf(net)).toEqual([0, 1, 2])
    expect(net.violations()).toEqual([])
  })

  test.each([
    ['admission_approve', { candidate: '$node:1' }, 0, 'already-in-roster'],
    ['admission_request', {}, 0, 'already-in-roster'],
    ['admission_approve', { candidate: '11'.repeat(32) }, 4, 'unknown-voter'],
    ['admission_remove', { validator: '$node:4' }, 0, 'not-in-roster'],
    ['admission_approve', { candidate: '0x12' }, 0, 'bad-params'],
    ['admission_hold', { height: 1 }, 0, 'height-passed'],
    ['admission_hold', { height: 9 }, 5, 'no-key'],
    ['constructor', {}, 0, 'unknown-method'],
  ])('%s %j on node %i is refused as %s', async (method, params, node, code) => {
    const net = (await withCandidate({ nodes: 6 })).run('6s')
    expect(() => net.command(node, method, params)).toThrow(expect.objectContaining({ code }))
  })
})

describe('hold', () => {
  async function heldAt(height, holders, forMs = 600_000, seed = 3) {
    const net = await withCandidate({ seed })
    for (const node of holders) net.command(node, 'admission_hold', { height, forMs })
    return net.run('1m')
  }

  test('held nodes stop below the height, release their journals, and do so again after a restart', async () => {
    const net = await heldAt(4, [0, 1])
    net.crash(0).run('5s').restart(0).run('1m')
    expect([0, 1, 2, 3].map((node) => heightOf(net, node))).toEqual([3, 3, 3, 3])
    expect([0, 1, 2].map((node) => net.query(node, 'admission_replica').journalReleased)).toEqual([
      true,
      true,
      false,
    ])
    expect(net.query(0, 'admission_handoffs', { height: 3 }).handoffs).toHaveLength(1)
  })

  test.each([1, 2, 3, 4])(
    'the certificate ends the hold and is in that very block (seed %i)',
    async (seed) => {
      const net = await heldAt(4, [0, 1], 600_000, seed)
      approveBy(net.command(4, 'admission_request'), [0, 1, 2]).run('1m')
      expect(net.query(3, 'admission_status').roster[4].admittedAt).toBe(4)
      expect(net.query(0, 'admission_replica')).toMatchObject({ hold: null, journalReleased: false })
      expect(net.reports().map(({ code }) => code)).toEqual(['chain-held', 'chain-held'])
    },
  )

  test('the chain resumes at the deadline, and the hold does not return with a restart', async () => {
    const net = await heldAt(4, [0, 1, 2, 3], 90_000)
    expect(net.agreedHeight()).toBe(3)
    net.run('1m').crash(0).restart(0).run('3m')
    expect(net.reports('hold-expired')).toHaveLength(4)
    expect(net.agreedHeight()).toBeGreaterThan(30)
    expect(net.violations()).toEqual([])
  })

  test('an operator can move the deadline of a held node, durably, or end the hold', async () => {
    const net = await heldAt(4, [0, 1], 90_000)
    for (const node of [0, 1]) net.command(node, 'admission_hold', { height: 4, forMs: 600_000 })
    net.run('1s').crash(0, 1).restart(0, 1).run('2m')
    expect(net.agreedHeight()).toBe(3)
    net.command(0, 'admission_resume').run('1m')
    expect(net.agreedHeight()).toBeGreaterThan(8)
  })

  test('a hold by too little power is reported as a missed height, with what to do', async () => {
    const net = await heldAt(4, [0])
    expect(net.reports('height-missed')).toMatchObject([
      { node: 0, detail: expect.stringMatching(/height 4.*new request/) },
    ])
    expect(net.query(0, 'admission_replica').journalReleased).toBe(false)
  })
})
