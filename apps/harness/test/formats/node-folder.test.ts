import { join } from 'node:path'
import { digestId, encodeTransaction, readJournalRecords, unwrap, verifyChain } from '@quorate/engine-api'
import { describe, expect, test, vi } from 'vitest'
import { toJson } from '../../src/cli/output.js'
import { readChainFile } from '../../src/network/chain-file.js'
import { exportToFile } from '../../src/node/export.js'
import { startLoneNode } from './lone-node.js'
import { openSample, openSampleStore, sampleJson, samplePath, thawStore } from './samples.js'

const messagesOf = ({ name, network }, path = samplePath(name, 'chain.bin')) => [
  ...readChainFile(path, network.identity.genesis),
]
const dutiesIn = (records) => readJournalRecords(records).sent
const troubles = (events) => events.filter(({ kind }) => kind === 'refused' || kind === 'halted')

function expectWholeChain({ network, expected }, { node, events }) {
  const { head, anchor, weight } = node.status()
  expect([head.id, Number(head.height), Number(anchor.height), String(weight)]).toEqual([
    expected.blocks.at(-1).id,
    expected.blocks.length,
    expected.anchor,
    expected.weight,
  ])
  for (const [index, { id, transactions }] of expected.blocks.entries()) {
    const height = BigInt(index + 1)
    expect(unwrap(network.engine.decode(node.chain.stored(id))).header).toMatchObject({ id, height })
    expect(node.transactionsAt(height)).toEqual(transactions)
    for (const transaction of transactions) {
      expect(node.locate(transaction)).toMatchObject({ block: id, height })
    }
  }
  for (const { method, params, answer } of expected.queries) {
    expect({ [method]: JSON.parse(toJson(node.query(method, params))) }).toMatchObject({ [method]: answer })
  }
  expect(troubles(events)).toEqual([])
}

describe.each(['v1/clique', 'v1/admission', 'v1/leios', 'v1/fa-sortition'])('%s', (name) => {
  test('the network file and the keys give the same network, signer and peer', async () => {
    const { network, setup, expected } = await openSample(name)
    expect(network.identity).toEqual(expected.identity)
    expect(setup.validator.signer).toBe(expected.signer)
    expect(setup.privateKey.publicKey.toString()).toBe(network.file.peers[0].id)
    expect([setup.listen.port, setup.rpc.port]).toEqual([17_330, 17_331])
  })

  test('a node restarts from the snapshot with every block, transaction, boost and saved record', async () => {
    const sample = await openSample(name)
    expectWholeChain(sample, startLoneNode(sample, { store: await openSampleStore(sample) }))
  })

  test('a restart takes the state from the snapshot, and reads no block below it', async () => {
    const sample = await openSample(name)
    const records = sampleJson(name, 'chain-0.json')
    for (let height = 1; height < sample.expected.snapshot; height++) delete records[`block/${height}`]
    const { node } = startLoneNode(sample, { store: await openSampleStore(sample, records) })
    expect(node.status().head.id).toBe(sample.expected.blocks.at(-1).id)
  })

  test('the stored blocks, blobs and proofs give the same without the snapshot', async () => {
    const sample = await openSample(name)
    const { snapshot: _snapshot, ...records } = sampleJson(name, 'chain-0.json')
    expectWholeChain(sample, startLoneNode(sample, { store: await openSampleStore(sample, records) }))
  })

  test('the exported chain verifies to the same head', async () => {
    const sample = await openSample(name)
    const { engine, application } = sample.network
    const { blocks, messages } = sample.expected
    const kinds = messagesOf(sample).map((bytes) => engine.describe(unwrap(engine.decode(bytes))).kind)
    expect(kinds.join(' ')).toBe(messages)
    expect(await verifyChain(engine, messagesOf(sample), { application })).toMatchObject({
      valid: true,
      head: { header: { id: blocks.at(-1).id } },
      blocks: blocks.length,
      transactions: blocks.flatMap(({ transactions }) => transactions).length,
    })
  })

  test('the store exports the same messages', async () => {
    const sample = await openSample(name)
    const path = join(sample.folder, 'again.bin')
    await thawStore(sample)
    await exportToFile(sample.network, { index: 0 }, path)
    expect(messagesOf(sample, path)).toEqual(messagesOf(sample))
  })

  test('the journal holds every duty and saved record', async () => {
    const { journal, expected } = await openSample(name)
    const { sent, saved } = readJournalRecords(journal.records)
    expect([...saved.keys()].sort()).toEqual(expected.saved)
    expect(
      sent.map(({ duty, bytes }) => ({
        lane: duty.lane,
        position: duty.position.join('.'),
        digest: digestId(bytes),
      })),
    ).toEqual(expected.duties)
  })
})

describe.each([
  ['v1/admission', ['consensus']],
  ['v1/leios', ['block', 'vote']],
  ['v1/fa-sortition', ['block', 'vote']],
])('the journal of %s', (name, lanes) => {
  test('lets the bytes of each duty out again, and refuses any others', async () => {
    const sample = await openSample(name)
    const [other] = messagesOf(sample)
    const refusalsOf = (effect) => {
      const effects = [{ kind: 'send', ...effect }]
      vi.spyOn(sample.network.engine, 'start').mockReturnValue({
        step: () => ({ effects: effects.splice(0) }),
      })
      const { events } = startLoneNode(sample)
      return events.filter(({ kind }) => kind === 'report').map(({ code }) => code)
    }
    const duties = dutiesIn(sample.journal.records)
    expect(duties).toHaveLength(sample.expected.duties.length)
    for (const { duty, bytes } of duties) {
      expect(refusalsOf({ duty, bytes })).toEqual([])
      expect(refusalsOf({ duty, bytes: other })).toEqual(['duty-broken'])
    }
  })

  test('keeps a validator that has lost its chain from signing the past again', async () => {
    const sample = await openSample(name)
    const { timeMs } = sample.network.engine.genesis.header
    const relivePast = (records) => {
      const lone = startLoneNode(sample, { records, nowMs: timeMs })
      // More than fits a Leios block, so that there is an endorser block to vote for.
      for (let byte = 0; byte < 10; byte++) {
        unwrap(lone.node.submit(encodeTransaction(new Uint8Array(20).fill(byte), timeMs + 60_000)))
      }
      lone.runTo((timeMs + sample.expected.nowMs) / 2)
      return lone
    }
    const forgetful = relivePast(new Map())
    const signed = [...forgetful.journalled].filter(([, bytes]) => bytes)
    expect([...new Set(dutiesIn(new Map(signed)).map(({ duty }) => duty.lane))].sort()).toEqual(lanes)
    expect(troubles(forgetful.events)).toEqual([])
    expect(relivePast(sample.journal.records).gossiped).toEqual([])
  })
})

test.each(['v1/leios', 'v1/fa-sortition'])(
  'the pool key of %s derives the same next voting key',
  async (name) => {
    const sample = await openSample(name)
    const nowMs = sample.network.engine.genesis.header.timeMs
    const { node, runTo, gossiped } = startLoneNode(sample, { records: new Map(), nowMs })
    node.command('key_rotate')
    runTo(nowMs)
    expect(gossiped.map(digestId)).toEqual([sample.expected.duties.find(({ lane }) => lane === 'key').digest])
  },
)

test('a halted node is still halted, with both blocks as evidence', async () => {
  const sample = await openSample('v1/admission')
  const records = { ...sampleJson(sample.name, 'chain-0.json'), ...sampleJson(sample.name, 'halt.json') }
  const { node, events } = startLoneNode(sample, { store: await openSampleStore(sample, records) })
  const [{ detail, evidence }] = troubles(events)
  const [ours, theirs] = evidence.map((bytes) => unwrap(sample.network.engine.decode(bytes)).header.id)
  expect(node.status().halted).toBe(true)
  expect(detail).toBe(`final block ${theirs} at height 6 conflicts with final block ${ours} at height 6`)
})
