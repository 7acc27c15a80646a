import { unwrap } from '@quorate/engine-api/basics'
import { blobId } from '@quorate/praos'
import { describe, expect, test } from 'vitest'
import { endorserBlock, leiosChain } from './announcing.js'

/** Pool 0 and a block of slot 10, so its header is due at 11 s and voting is open from 13 s to 17 s. */
async function setUp(settings = {}) {
  const model = await leiosChain(settings)
  const replica = model.start(0)
  const entry = model.announce(model.genesis, 10, { by: 1 })
  const log = []
  const tell = (nowMs, input, tip = entry) => {
    const step = replica.step(input, model.viewFrom(tip), nowMs)
    for (const { code, duty } of step.effects) if (code || duty) log.push(`${nowMs} ${code ?? duty.lane}`)
    return step
  }
  return {
    ...model,
    entry,
    log,
    tell,
    record: () => replica.query('leios_votes'),
    arrive: (nowMs, block = entry) => tell(nowMs, { kind: 'block', entry: block }),
    validate: (nowMs, valid = true, block = entry) =>
      tell(nowMs, { kind: 'validated', id: block.header.id, valid }),
    wake: (nowMs, tip) => tell(nowMs, { kind: 'wake' }, tip),
    hear: (seat, block = entry) =>
      tell(14_000, { kind: 'note', note: model.screen(model.voteFor(block, seat), entry, 14_000).value }),
  }
}

describe('a member', () => {
  test('votes at 3 L_hdr and no sooner, once, under a duty', async () => {
    const { arrive, validate, wake, log, record, entry } = await setUp()
    const { id } = entry.header
    expect(arrive(10_100).effects).toEqual([
      { kind: 'validate', id, parent: id, payload: blobId(endorserBlock) },
    ])
    expect(validate(10_200).wakeAtMs).toBe(13_000)
    for (const nowMs of [12_999, 13_000, 13_001, 17_000]) wake(nowMs)
    expect(log).toEqual(['13000 vote'])
    expect(record()).toEqual({ cast: 1, skipped: {} })
  })

  test.each([
    ['the header comes at L_hdr', 11_000, 12_000, true, '13000 vote'],
    ['the header comes later', 11_001, 12_000, true, '13000 no-vote-late-header'],
    ['the endorser block comes at the last moment', 10_000, 16_999, true, '16999 vote'],
    ['the endorser block comes later', 10_000, 17_001, true, '17000 no-vote-missing-endorser-block'],
    ['the endorser block is invalid', 10_000, 12_000, false, '13000 no-vote-invalid-endorser-block'],
  ])('when %s', async (_name, headerMs, validatedMs, valid, outcome) => {
    const { arrive, validate, wake, log } = await setUp()
    arrive(headerMs)
    for (const nowMs of [13_000, 17_000, validatedMs].sort())
      nowMs === validatedMs ? validate(nowMs, valid) : wake(nowMs)
    expect(log).toEqual([outcome])
  })

  test('does not vote once the window has closed', async () => {
    const { arrive, validate, wake, log, record } = await setUp()
    arrive(10_000)
    validate(10_000)
    wake(17_000)
    expect(log).toEqual(['17000 no-vote-window-missed'])
    expect(record()).toEqual({ cast: 0, skipped: { 'window-missed': 1 } })
  })

  test('does not vote after seeing an equivocation, even one that announces nothing', async () => {
    const { arrive, validate, wake, log, extend, genesis } = await setUp()
    arrive(10_000)
    validate(10_000)
    arrive(12_999, extend(genesis, 10, { by: 1 }))
    wake(13_000)
    expect(log).toEqual(['12999 block-equivocation', '13000 no-vote-equivocation'])
  })

  test('votes only for its tip', async () => {
    const { arrive, validate, wake, log, extend, entry } = await setUp()
    arrive(10_000)
    validate(10_000)
    for (const nowMs of [13_000, 17_000]) wake(nowMs, extend(entry, 12))
    expect(log).toEqual(['17000 no-vote-not-tip'])
  })

  test('votes once in a slot with two leaders, though its tip changes', async () => {
    const { arrive, validate, wake, log, announce, genesis, entry } = await setUp()
    const rival = announce(genesis, 10, { by: 2 })
    for (const block of [entry, rival]) {
      arrive(10_000, block)
      validate(10_000, true, block)
    }
    wake(13_000)
    wake(13_500, rival)
    expect(log).toEqual(['13000 vote', '13000 no-vote-already-voted'])
  })

  test('with no seat is counted, and not reported', async () => {
    const { arrive, wake, log, record } = await setUp({ committeeSize: 0 })
    arrive(10_000)
    wake(13_000)
    expect([log, record().skipped]).toEqual([[], { 'not-seated': 1 }])
  })

  test('takes no part in an election that is over, as when it catches up', async () => {
    expect((await setUp()).arrive(23_999).effects[0].kind).toBe('validate')
    expect((await setUp()).arrive(24_000).effects).toEqual([])
  })
})

describe('a leader', () => {
  test.each([
    ['a quorum, the endorser block and the gap', [0, 1, 2], true, 24_000, true],
    ['a slot less', [0, 1, 2], true, 23_000, false],
    ['too few votes, one of them repeated', [0, 1, 1], true, 24_000, false],
    ['no valid endorser block', [0, 1, 2], false, 24_000, false],
  ])('with %s', async (_name, seats, valid, nowMs, certifies) => {
    const { arrive, validate, hear, wake, tell, judge, entry } = await setUp()
    arrive(10_000)
    validate(10_000, valid)
    for (const seat of seats) hear(seat)
    const build = wake(nowMs).effects.find(({ kind }) => kind === 'build')
    const payloads = build.maxBytes.map(() => ({ transactions: [new Uint8Array(9)] }))
    const { effects } = tell(nowMs, { ...build, kind: 'built', payloads })
    const made = unwrap(judge(entry, effects.at(-1).bytes))
    expect(made.payload === blobId(endorserBlock)).toBe(certifies)
    expect(build.after).toBe(certifies ? made.payload : undefined)
    expect(made.block.extension.announcement.size).toBe(13)
  })
})

test("only a pool's first vote of a slot counts, a second is reported, and each election is tallied once", async () => {
  const { arrive, hear, wake, log, announce, genesis, entry } = await setUp()
  const rival = announce(genesis, 10, { by: 2 })
  for (const block of [entry, rival]) arrive(10_000, block)
  for (const seat of [0, 1, 2]) hear(seat)
  for (const seat of [1, 1, 3]) hear(seat, rival)
  expect(log).toEqual(['14000 vote-equivocation'])
  const tallies = [23_999, 24_000, 24_001].map((nowMs) =>
    wake(nowMs).effects.filter(({ kind }) => kind === 'tally'),
  )
  const common = { kind: 'tally', quorum: 75n, total: 100n }
  expect(tallies).toEqual([
    [],
    [
      { ...common, election: entry.header.id, weight: 90n, certificateBytes: 53 },
      { ...common, election: rival.header.id, weight: 10n },
    ],
    [],
  ])
})
