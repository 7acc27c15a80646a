import { readJournalRecords } from '@quorate/engine-api'
import { expect, test } from 'vitest'
import { note, rig } from './scripted.js'

const send = (message, ...position) => ({
  kind: 'send',
  bytes: message.bytes,
  duty: { lane: 'a/b', position: position.map(BigInt) },
})
const [yes, no] = [note({ vote: 'yes' }), note({ vote: 'no' })]

test('nothing is sent, even to the node itself, until the journal write is confirmed', () => {
  const net = rig({ limits: { batchMs: 0 } })
  net.act({ kind: 'send', bytes: yes.bytes }, { kind: 'save', key: 'lock', value: no.bytes })
  net.act({ kind: 'send', bytes: no.bytes })
  net.node.connect('peer')
  expect([net.broadcasts, net.inputsOf('note')]).toEqual([[], []])
  net.confirm()
  expect(net.broadcasts).toEqual([yes.frame, no.frame])
  expect(net.inputsOf('note')).toHaveLength(2)
})

test('a new peer is not sent a signature that is not yet durable', () => {
  const net = rig()
  const votes = () => net.sent.filter(({ frame }) => frame[0] === 0)
  net.act(send(yes, 1))
  net.node.connect('peer')
  expect(votes()).toEqual([])
  net.confirm()
  expect(votes()).toEqual([{ peer: 'peer', frame: yes.frame }])
})

test.each([
  ['other bytes at the same position', send(no, 5, 2), ['duty-broken']],
  ['a lower position', send(no, 5, 1), ['duty-broken']],
  ['a lower first number', send(no, 4, 9), ['duty-broken']],
  ['the same bytes again', send(yes, 5, 2), []],
  ['a higher position', send(no, 5, 10), []],
])('after a restart, %s', (_name, effect, codes) => {
  const before = rig()
  before.act(send(yes, 5, 2))
  before.confirm()
  const net = rig({ disk: before.disk })
  net.act(effect)
  net.confirm()
  expect(net.codes()).toEqual(codes)
  expect(net.broadcasts).toHaveLength(effect.bytes === no.bytes && codes.length === 0 ? 1 : 0)
})

test('a restart hands the replica its records and its latest duties, in order', () => {
  const before = rig()
  before.act(send(note(), 4, 0), send(yes, 5, 2), send(no, 5, 10))
  before.act(
    ...[
      ['a', yes.bytes],
      ['b', no.bytes],
      ['b', null],
    ].map(([key, value]) => ({ kind: 'save', key, value })),
  )
  before.confirm()
  const net = rig({ disk: before.disk })
  expect(net.inputs[0]).toMatchObject({ saved: new Map([['a', yes.bytes]]), sent: [yes.bytes, no.bytes] })
})

test('a lane keeps its last 64 duties', () => {
  const net = rig()
  for (let round = 0; round < 70; round++) net.act(send(note({ round }), 1, round))
  net.confirm()
  const { sent } = readJournalRecords(net.disk.journal)
  expect(sent.map(({ duty }) => Number(duty.position[1]))).toEqual(
    Array.from({ length: 64 }, (_, index) => index + 6),
  )
})

test('a retransmission goes to the neighbours, since gossip would drop it', () => {
  const net = rig()
  net.node.connect('peer')
  net.act({ kind: 'send', bytes: yes.bytes })
  net.act({ kind: 'send', bytes: yes.bytes })
  expect(net.broadcasts).toEqual([yes.frame])
  expect(net.sent.at(-1)).toEqual({ peer: 'peer', frame: yes.frame })
})

test('the journal is released after its last write, and nothing is signed until it is back', () => {
  const net = rig()
  net.act({ kind: 'save', key: 'hold', value: yes.bytes }, { kind: 'journal', held: false })
  expect(net.holds).toEqual([])
  net.confirm()
  net.holds[0].confirm()
  net.act({ kind: 'journal', held: true }, send(yes, 1))
  net.act({ kind: 'save', key: 'lock', value: yes.bytes }, { kind: 'send', bytes: no.bytes })
  expect(net.codes()).toEqual(['journal-released', 'journal-released'])
  net.holds[1].confirm()
  net.act(send(yes, 1))
  net.confirm()
  expect(net.broadcasts).toEqual([yes.frame])
  expect(net.inputsOf('journal').map(({ held }) => held)).toEqual([false, true])
})
