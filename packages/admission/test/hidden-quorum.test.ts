// Three honest replicas on a perfect network, against a fourth seat that shows its prevote to one of them.
// Nodes pass on two votes of a turn, so a voter that first sends two others keeps its third from spreading.
import { emptyPayload, unwrap } from '@quorate/engine-api'
import { expect, test } from 'vitest'
import { proposerOf, signProposal } from '../src/consensus/proposal.js'
import { chainOf, hex, keys, range, voteBy } from './kit.js'

test('a voter that keeps two nodes locked on different blocks cannot stall the height', async () => {
  const chain = await chainOf([1, 1, 1, 1])
  const { engine, context } = chain
  const [faulty, first, second, third] = range(4).map((round) => proposerOf(context, round).index)
  const start = (n) =>
    engine.start({ keys: { seed: hex(keys[n].seed) }, seed: keys[n].seed, saved: new Map(), sent: [] })
  const replicas = new Map([first, second, third].map((n) => [n, start(n)]))
  const inputs = []
  const decidedRounds = []
  let nowMs = 1000

  function send(bytes, recipients) {
    const { value: note } = engine.screen(unwrap(engine.decode(bytes)).note, chain, nowMs)
    for (const n of recipients) inputs.push([n, { kind: 'note', note }])
  }
  function completeQuorum(n, round, block) {
    send(voteBy(faulty, context, 'prevote', round, block).bytes, [n])
  }
  function perform(n, effect) {
    if (effect.kind === 'validate') inputs.push([n, { kind: 'validated', id: effect.id, valid: true }])
    if (effect.kind === 'build') inputs.push([n, { ...effect, kind: 'built', payloads: [emptyPayload] }])
    if (!effect.bytes) return
    const { kind, fields } = engine.describe(unwrap(engine.decode(effect.bytes)))
    if (kind === 'block') decidedRounds.push(fields.round)
    else if (fields.voter !== keys[faulty].id) send(effect.bytes, replicas.keys())
    if (kind === 'proposal' && n !== second) completeQuorum(n, fields.round, fields.block)
  }

  const block = chain.draft([], { author: keys[faulty].id })
  send(signProposal(keys[faulty], context, 0, block), [second, third])
  completeQuorum(third, 0, block.header.id)
  for (; nowMs < 150_000 && decidedRounds.length === 0; nowMs += 100) {
    for (const n of replicas.keys()) inputs.push([n, { kind: 'wake' }])
    for (const [n, input] of inputs)
      for (const effect of replicas.get(n).step(input, chain, nowMs).effects) perform(n, effect)
    inputs.length = 0
  }
  expect(decidedRounds).toEqual([5, 5, 5])
})
