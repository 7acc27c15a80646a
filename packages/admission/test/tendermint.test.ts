// One replica among four equal seats, with the other three played by hand.
import { emptyPayload, unwrap } from '@quorate/engine-api'
import { describe, expect, test } from 'vitest'
import { encodeCertifiedBlock } from '../src/chain/block.js'
import { proposerOf, signProposal } from '../src/consensus/proposal.js'
import { Transcript } from '../src/replica/transcript.js'
import { chainOf, codeOf, contextOf, hex, idOf, keys, range, voteBy, votesBy } from './kit.js'

/** By default the replica holds the seat that proposes in round 3. */
async function stage({ proposesIn = 3 } = {}) {
  const chain = await chainOf([1, 1, 1, 1])
  const { engine, context } = chain
  const proposer = (round) => proposerOf(context, round).index
  const self = proposer(proposesIn)
  const journal = { saved: new Map(), sent: [] }
  const start = () => engine.start({ keys: { seed: hex(keys[self].seed) }, seed: keys[0].seed, ...journal })
  let replica = start()
  const play = {
    chain,
    context,
    proposer,
    others: range(4).filter((n) => n !== self),
    nowMs: 1000,
    payloadsValid: true,
    effects: [],
    /** What it signed, as `phase round block`. */
    signed: [],
    step(input) {
      for (const effect of replica.step(input, chain, play.nowMs).effects) {
        play.effects.push(effect)
        if (effect.kind === 'save') journal.saved.set(effect.key, effect.value)
        if (effect.kind === 'validate')
          play.step({ kind: 'validated', id: effect.id, valid: play.payloadsValid })
        if (effect.kind === 'build') play.step({ ...effect, kind: 'built', payloads: [emptyPayload] })
        if (!effect.duty) continue
        const {
          phase = 'propose',
          round,
          block,
        } = engine.describe(unwrap(engine.decode(effect.bytes))).fields
        play.signed.push(`${phase} ${round} ${block ?? 'nil'}`)
        journal.sent.push(effect.bytes)
        play.hear(effect.bytes)
      }
      return play
    },
    screen: (bytes) => engine.screen(unwrap(engine.decode(bytes)).note, chain, play.nowMs),
    hear(bytes) {
      const verdict = play.screen(bytes)
      expect(verdict.ok && !engine.verify(verdict.unverified).includes(false)).toBe(true)
      return play.step({ kind: 'note', note: verdict.value })
    },
    wait(ms) {
      play.nowMs += ms
      return play.step({ kind: 'wake' })
    },
    restart() {
      replica = start()
      return play.wait(0)
    },
    block: (round, more = {}, changes = []) =>
      chain.draft(changes, { author: keys[proposer(round)].id, ...more }),
    proposal(round, block, validRound, signers = play.others) {
      const proof =
        validRound === undefined
          ? undefined
          : votesBy(signers, context, 'prevote', validRound, block.header.id)
      return signProposal(keys[proposer(round)], context, round, block, proof)
    },
    propose: (...what) => play.hear(play.proposal(...what)),
    /** The first `count` of the other seats vote. */
    vote(count, phase, round, block) {
      for (const n of play.others.slice(0, count))
        play.hear(voteBy(n, context, phase, round, block?.header.id).bytes)
      return play
    },
    round: () => replica.query('admission_replica', {}, chain).round,
    ofKind: (kind) => play.effects.filter((effect) => effect.kind === kind),
  }
  return play.wait(0)
}

/** The replica has prevoted, locked and precommitted `block` in round 0. */
async function locked(options) {
  const play = await stage(options)
  const block = play.block(0)
  return { play: play.propose(0, block).vote(2, 'prevote', 0, block), block, id: block.header.id }
}

describe('a lock', () => {
  test('is saved with its block before the precommit is sent', async () => {
    const { play, id } = await locked()
    expect(play.signed).toEqual([`prevote 0 ${id}`, `precommit 0 ${id}`])
    expect(play.effects.slice(-2).map(({ kind }) => kind)).toEqual(['save', 'send'])
  })

  test.each([false, true])('refuses a new block in a later round (after a restart: %s)', async (restarts) => {
    const { play } = await locked()
    if (restarts) play.restart()
    play.vote(2, 'precommit', 1).propose(1, play.block(1))
    expect(play.signed.slice(2)).toEqual(['prevote 1 nil'])
  })

  test('yields to a prevote quorum from a later round', async () => {
    const { play } = await locked()
    const other = play.block(1)
    play.vote(2, 'precommit', 2).propose(2, other, 1)
    expect(play.signed.at(-1)).toBe(`prevote 2 ${other.header.id}`)
  })

  test('does not yield to a prevote quorum from an earlier round', async () => {
    const play = await stage()
    const [older, newer] = [play.block(0), play.block(1)]
    play.propose(1, newer).vote(2, 'prevote', 1, newer).vote(2, 'precommit', 2).propose(2, older, 0)
    expect(play.signed.slice(1)).toEqual([`precommit 1 ${newer.header.id}`, 'prevote 2 nil'])
  })

  test('lets a restarted node propose the block again, or finalize it, from its journal alone', async () => {
    const { play, block, id } = await locked({ proposesIn: 1 })
    play.restart().vote(2, 'prevote', 1)
    expect(play.signed.slice(2)).toEqual([`propose 1 ${id}`, `prevote 1 ${id}`])
    play.vote(2, 'precommit', 0, block)
    expect(play.ofKind('import').map(({ bytes }) => play.chain.offer(bytes))).toEqual(['ok'])
  })

  test.each([
    [1, 0],
    [2, 1],
  ])('of round %i, which stands still, is sent whole %i times', async (round, times) => {
    const play = await stage()
    const block = play.block(round)
    play.propose(round, block).vote(2, 'prevote', round, block).wait(500).wait(500).wait(5000)
    const notes = play.ofKind('send').map(({ bytes }) => unwrap(play.chain.engine.decode(bytes)).note)
    expect(notes.filter(({ kind }) => kind === 'lock')).toHaveLength(times)
  })

  test("of another node is proposed again, if it has a quorum of this height's prevotes for its block", async () => {
    const play = await stage()
    const block = play.block(0)
    const lockBy = (signers, id = block.header.id, context = play.context) =>
      encodeCertifiedBlock({ ...block, votes: votesBy(signers, context, 'prevote', 2, id) })
    const faulty = [
      lockBy([0, 1]),
      lockBy([0, 1, 2], idOf(9)),
      lockBy([0, 1, 2], block.header.id, { ...play.context, height: 2n }),
    ]
    expect(faulty.map((bytes) => codeOf(play.screen(bytes)))).toEqual([
      'no-quorum',
      'wrong-block',
      'future-height',
    ])
    play.hear(lockBy(play.others)).vote(2, 'prevote', 3)
    expect(play.signed[0]).toBe(`propose 3 ${block.header.id}`)
  })
})

describe('a restart', () => {
  test('never signs a step again, whatever it hears next', async () => {
    const play = await stage()
    play.wait(1000).restart().propose(0, play.block(0)).wait(5000)
    expect(play.signed).toEqual(['prevote 0 nil'])
  })

  test('keeps silent while the block store is behind the journal', async () => {
    const play = await stage()
    play.chain.extend()
    play.wait(1000).wait(2000)
    const { length } = play.signed
    expect(length).toBeGreaterThan(0)
    play.chain.head = play.chain.engine.genesis
    play.restart().propose(0, play.block(0)).vote(3, 'prevote', 0, play.block(0)).wait(5000)
    expect([play.signed.length, play.ofKind('save')]).toEqual([length, []])
  })
})

describe('a prevote', () => {
  test('is nil once the proposal timeout has passed, and not before', async () => {
    const play = await stage()
    expect(play.wait(999).signed).toEqual([])
    expect(play.wait(1).signed).toEqual(['prevote 0 nil'])
  })

  test('is nil for a payload that the application refuses', async () => {
    const play = await stage()
    play.payloadsValid = false
    expect(play.propose(0, play.block(0)).signed).toEqual(['prevote 0 nil'])
    expect(play.ofKind('report')).toMatchObject([{ code: 'invalid-payload' }])
  })

  test.each([
    [1500, 0, true],
    [1501, 0, undefined],
    [1501, 1, true],
    [60_000, 1000, false],
  ])(
    'for a block dated %i, %i ms after 1000, waits for the clock or the timeout',
    async (timeMs, waitMs, favours) => {
      const play = await stage()
      const block = play.block(0, { timeMs })
      const expected = favours === undefined ? [] : [`prevote 0 ${favours ? block.header.id : 'nil'}`]
      expect(play.propose(0, block).wait(waitMs).signed).toEqual(expected)
    },
  )
})

describe('rounds', () => {
  test('are skipped on more than a third of the weight, not on less', async () => {
    const play = await stage()
    expect(play.vote(1, 'prevote', 6).round()).toBe(0)
    play.hear(voteBy(play.others[1], play.context, 'precommit', 5).bytes)
    expect(play.round()).toBe(5)
  })

  test('are not skipped on exactly a third', () => {
    const context = contextOf([1, 1, 1])
    const transcript = new Transcript(context, () => {})
    transcript.add(voteBy(0, context, 'prevote', 4))
    expect(transcript.honestRound()).toBe(0)
  })

  test('keep what came before its round', async () => {
    const play = await stage()
    const block = play.block(5)
    play.propose(5, block).vote(2, 'prevote', 5, block)
    expect(play.signed).toEqual([`prevote 5 ${block.header.id}`, `precommit 5 ${block.header.id}`])
  })

  test('take bounded memory however many one seat names', () => {
    const context = contextOf([1, 1, 1, 1])
    const transcript = new Transcript(context, () => {})
    for (const round of range(200)) transcript.add(voteBy(0, context, 'prevote', round))
    expect([...transcript.rounds]).toHaveLength(2)
    transcript.enter(199)
    expect([...transcript.rounds]).toHaveLength(5)
  })

  test('end when the votes are split and the timeouts pass', async () => {
    const play = await stage()
    const block = play.block(0)
    play.propose(0, block).vote(2, 'prevote', 0).wait(499)
    expect(play.signed).toHaveLength(1)
    expect(play.wait(1).signed.at(-1)).toBe('precommit 0 nil')
    expect([play.vote(2, 'precommit', 0).wait(499).round(), play.wait(1).round()]).toEqual([0, 1])
  })

  test("that stand still repeat the node's own votes and the others', under no new duty", async () => {
    const play = await stage()
    play.vote(1, 'prevote', 0).wait(1000)
    play.effects = []
    const repeated = play.wait(500).ofKind('send')
    expect(repeated).toHaveLength(2)
    expect(repeated.filter(({ duty }) => duty)).toEqual([])
  })
})

test.each([
  ['no change', () => [], ['height-missed']],
  ['only another kind of change', (chain) => [chain.doubleVote(0)], ['height-missed']],
  ['a certificate', (chain) => [chain.admit(40)], []],
])('a held height that becomes final with %s is reported accordingly', async (_name, changes, codes) => {
  const play = await stage()
  play.step({ kind: 'command', command: { kind: 'hold', height: 1n, forMs: 60_000 } })
  play.chain.extend(...changes(play.chain))
  const reports = play.wait(0).ofKind('report')
  expect(reports.map(({ code }) => code)).toEqual(['chain-held', ...codes])
})

test('a double vote is reported once, and its proof sent', async () => {
  const play = await stage()
  play.vote(1, 'prevote', 0).vote(1, 'prevote', 0)
  expect(play.effects).toEqual([])
  play.vote(1, 'prevote', 0, play.block(0)).vote(1, 'prevote', 0, play.block(1))
  expect(play.effects).toMatchObject([{ code: 'equivocation' }, { kind: 'send' }])
  expect(unwrap(play.chain.engine.decode(play.effects[1].bytes)).note.change.subject).toBe(
    keys[play.others[0]].id,
  )
})

test('a proposal is screened before any prevote, its changes and its proof included', async () => {
  const play = await stage()
  const { chain, context } = play
  const codes = [
    play.proposal(0, play.block(0, {}, [chain.admit(40)])),
    play.proposal(0, play.block(0, {}, [chain.admit(40, [0, 1])])),
    play.proposal(0, play.block(0, {}, [chain.doubleVote(9)])),
    play.proposal(0, play.block(0, { timeMs: 999 })),
    play.proposal(0, play.block(1)),
    play.proposal(1, play.block(0), 1),
    play.proposal(1, play.block(0), 0, [0, 1]),
  ].map((bytes) => codeOf(play.screen(bytes)))
  expect(codes).toEqual([
    'ok',
    'no-quorum',
    'not-in-roster',
    'too-soon',
    'wrong-author',
    'bad-valid-round',
    'no-quorum',
  ])
  const usurped = play.screen(signProposal(keys[play.proposer(1)], context, 0, play.block(0)))
  expect(chain.engine.verify(usurped.unverified)).toEqual([false])
})

test('a vote is early, stale or invalid by its height, round and voter', async () => {
  const play = await stage()
  const { context } = play.chain.extend()
  const verdicts = [
    voteBy(0, context, 'prevote', 0, undefined, { height: 3n }),
    voteBy(0, context, 'prevote', 0, undefined, { height: 1n }),
    voteBy(0, context, 'prevote', 15),
    voteBy(0, context, 'prevote', 16),
    voteBy(9, context, 'prevote', 0),
    voteBy(0, context, 'prevote', 0, undefined, { committeeRoot: idOf(3) }),
  ].map(({ bytes }) => play.screen(bytes))
  expect(verdicts.map((verdict) => `${verdict.kind ?? 'accepted'} ${codeOf(verdict)}`)).toEqual([
    'early future-height',
    'stale height-passed',
    'accepted ok',
    'stale round-too-far',
    'invalid unknown-voter',
    'invalid wrong-committee',
  ])
})

test('round 0 is proposed in proportion to weight, and every seat has one of any n rounds', () => {
  const base = contextOf([6, 2, 1, 1])
  const firsts = range(1000, 1).map((height) => proposerOf({ ...base, height: BigInt(height) }, 0).index)
  const shares = range(4).map((seat) => Math.round(firsts.filter((first) => first === seat).length / 100))
  expect(shares).toEqual([6, 2, 1, 1])
  expect(new Set(range(4, 7).map((round) => proposerOf(base, round))).size).toBe(4)
})
