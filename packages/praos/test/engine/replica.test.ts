import { emptyPayload } from '@quorate/engine-api'
import { unwrap } from '@quorate/engine-api/basics'
import { describe, expect, test } from 'vitest'
import { encodeChange } from '../../src/wire/change.js'
import { modelChain, plainPraos } from '../model-chain.js'

const wake = { kind: 'wake' }
const refusal = (code) => expect.objectContaining({ code })

async function setUp(settings) {
  const model = await modelChain(plainPraos, settings)
  const view = model.viewFrom(model.genesis)
  return {
    ...model,
    view,
    read: ({ bytes }) => unwrap(model.engine.decode(bytes)),
    order: (replica, method, params) =>
      replica.step({ kind: 'command', command: model.engine.parseCommand(method, params) }, view, 0).effects,
    /** The block that a replica sends when it is woken in a slot. */
    produce(replica, slot) {
      const build = replica.step(wake, view, slot * 1000).effects.find(({ kind }) => kind === 'build')
      return (
        build &&
        replica.step({ ...build, kind: 'built', payloads: [emptyPayload] }, view, build.timeMs).effects[0]
      )
    },
  }
}

describe('a producer', () => {
  test('signs once in a slot, under a duty, and not again after a restart', async () => {
    const { start, produce } = await setUp()
    const replica = start(0)
    const sent = produce(replica, 3)
    expect(sent.duty).toEqual({ lane: 'block', position: [3n] })
    expect(produce(replica, 3)).toBeUndefined()
    expect([2, 3, 4].map((slot) => produce(start(0, [sent.bytes]), slot) !== undefined)).toEqual([
      false,
      false,
      true,
    ])
  })

  test.each([1, 7])(
    'asks to be woken in every slot that it leads, at %i slots to a draw',
    async (slotsPerDraw) => {
      const { start, view, members, genesis } = await setUp({ activeSlotCoefficient: '1/4', slotsPerDraw })
      const replica = start(0)
      const built = []
      for (let nowMs = -5500; nowMs < 250_000; ) {
        const { effects, wakeAtMs } = replica.step(wake, view, nowMs)
        built.push(...effects.map(({ timeMs }) => timeMs / 1000))
        nowMs = wakeAtMs
      }
      expect(built).toEqual([...Array(250).keys()].filter((slot) => members[0].leads(genesis.state, slot)))
      expect(built.length).toBeGreaterThan(10)
    },
  )

  test("puts each pool's latest change in its block", async () => {
    const { start, produce, order, read, view, judge, genesis } = await setUp()
    const [leader, other] = [start(0), start(1)]
    const notes = ['5', '6'].flatMap((stake) => order(other, 'stake_set', { stake })).map(read)
    for (const note of notes.toReversed()) leader.step(note, view, 0)
    const { block } = unwrap(judge(genesis, produce(leader, 1).bytes))
    expect(block.changes.map(({ amendment }) => amendment.stake)).toEqual([6n])
  })
})

describe('a command', () => {
  test('is sent again, after a restart too, whenever a new head lacks it', async () => {
    const { start, order, read, extend, genesis, viewFrom } = await setUp()
    const [sent] = order(start(1), 'key_rotate')
    const restarted = start(1, [sent.bytes])
    const onHead = (head) => restarted.step(wake, viewFrom(head), 0).effects
    expect(onHead(extend(genesis, 1, { changes: [read(sent).note] }))).toEqual([])
    expect(onHead(extend(genesis, 2))).toEqual([sent])
    expect(read(order(restarted, 'key_renew')[0]).note).toMatchObject({
      sequence: 2,
      amendment: read(sent).note.amendment,
    })
  })

  test('that a reorg leaves too far ahead follows an older one into the chain', async () => {
    const { start, read, extend, genesis, viewFrom, members } = await setUp()
    const changes = [16, 20].map((sequence) => members[1].signChange(sequence, { field: 'stake', stake: 1n }))
    const replica = start(1, changes.map(encodeChange))
    const resentOn = (head) => read(replica.step(wake, viewFrom(head), 0).effects[0]).note.sequence
    expect(resentOn(genesis)).toBe(16)
    expect(resentOn(extend(genesis, 1, { changes: changes.slice(0, 1) }))).toBe(20)
  })

  test('that declares the stake of a new pool registers a key too', async () => {
    const { start, order } = await setUp({ stakes: [1n, 0n] })
    const lanes = (index) => order(start(index), 'stake_set', { stake: '3' }).map(({ duty }) => duty.lane)
    expect([lanes(0), lanes(1)]).toEqual([['stake'], ['key', 'stake']])
  })

  test('is refused with its cause, and then uses up no sequence number', async () => {
    const { start, order } = await setUp({ selfDeclaredStake: false })
    const replica = start(0)
    expect(() => order(replica, 'pool_register', { stake: '3' })).toThrow(refusal('stake-is-fixed'))
    expect(order(replica, 'key_drop')[0].duty.position).toEqual([0n, 1n])
    expect(() => order(replica, 'key_renew')).toThrow(refusal('no-key'))
    expect(() => order(replica, 'stake_set', { stake: '-1' })).toThrow(refusal('bad-params'))
    expect(() => order(replica, 'constructor')).toThrow(refusal('unknown-method'))
    expect(() => order(start(99), 'key_rotate')).toThrow(refusal('not-a-pool'))
  })
})

test('praos_pools shows a coming epoch, and refuses a past one', async () => {
  const { engine, extend, genesis, viewFrom, members } = await setUp()
  const changes = [members[3].signChange(1, { field: 'stake', stake: 99n })]
  const topStake = (params) =>
    engine.query('praos_pools', params, viewFrom(extend(genesis, 100, { changes }))).pools[0].stake
  expect([undefined, { epoch: 2 }, { epoch: 3 }].map(topStake)).toEqual(['40', '40', '99'])
  expect(() => topStake({ epoch: 0 })).toThrow(refusal('bad-params'))
})

test('two blocks by one pool in one slot are reported once, with both as evidence', async () => {
  const { start, extend, genesis, view } = await setUp()
  const holding = (length) => extend(genesis, 1, { payload: { transactions: [new Uint8Array(length)] } })
  const entries = [holding(9), extend(genesis, 1, { by: 1 }), holding(9), holding(10), holding(11)]
  const follower = start(99)
  const reports = entries.map((entry) => follower.step({ kind: 'block', entry }, view, 1000).effects)
  expect(reports.map(({ length }) => length)).toEqual([0, 0, 0, 1, 0])
  expect(reports[3][0]).toMatchObject({
    code: 'block-equivocation',
    evidence: [entries[0].block.bytes, entries[3].block.bytes],
  })
})
