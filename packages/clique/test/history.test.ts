import { clique, loadRules, snapshotToJson } from '@quorate/clique'
import { toId } from '@quorate/engine-api/basics'
import { expect, test } from 'vitest'
import { genesis, grow, rules } from './chains.js'

/** Asks an engine for the snapshots of a chain that has wholly left memory. */
async function storedChain(blocks, config = rules.config, reads = []) {
  const engine = await clique.create({ ...config, checkpoint: toId(blocks[0].header.bytes) })
  const first = blocks[0].header.fields.number
  const chain = {
    head: engine.genesis,
    get: () => undefined,
    ancestor: () => undefined,
    stored: (height) => {
      reads.push(Number(height))
      return blocks[Number(height) - first]?.header.bytes
    },
  }
  return (number, method = 'clique_getSnapshot') => engine.query(method, [`0x${number.toString(16)}`], chain)
}

test('an old snapshot is exact where blocks with no vote withdraw or cast one on the zero address', async () => {
  const short = await loadRules({ period: 5, epoch: 8 })
  const script = 'B+Z C A B A+Z C+Z B+D A+D C+D B+D A+D C B A D+E C B A C+E B A'
  const blocks = grow(genesis('ABC', short), script, short)
  for (const start of [0, 16]) {
    const kept = start === 0 ? blocks : grow(short.start(blocks[16].header.bytes).value, 'A C+E B A', short)
    const snapshotAt = await storedChain(kept, short.config)
    for (const [index, block] of kept.entries()) {
      expect(snapshotAt(start + index)).toEqual(snapshotToJson(short.config, block))
      expect(snapshotAt(start + index, 'clique_getSigners')).toEqual(block.signers)
    }
  }
})

test('the signers at an old checkpoint are found without reading the blocks before it', async () => {
  const short = await loadRules({ period: 5, epoch: 8 })
  const blocks = grow(genesis('ABCDE', short), 'A B C D E A B C', short)
  const reads = []
  const ask = await storedChain(blocks, short.config, reads)
  expect([ask(8, 'clique_getSigners'), reads]).toEqual([blocks[8].signers, [8]])
})

test.each(['clique_status', 'clique_getSigner', 'clique_getSigners', 'clique_getSnapshot'])(
  '%s reads no body of a block in the tree, which may be in the store by then',
  async (method) => {
    const blocks = grow(genesis('ABC'), 'B C A')
    const engine = await clique.create({ ...rules.config, checkpoint: toId(blocks[0].header.bytes) })
    const entries = blocks.map((state, height) => ({
      header: { id: state.header.hash, height: BigInt(height) },
      state,
      get block() {
        return expect.unreachable()
      },
    }))
    const chain = {
      head: entries[3],
      get: (id) => entries.find(({ header }) => header.id === id),
      ancestor: (_id, height) => entries[Number(height)],
    }
    expect(engine.query(method, ['0x1'], chain)).toBeDefined()
  },
)

test('blocks with no vote are replayed in one call', async () => {
  const blocks = grow(genesis('ABC'), `B+D C A ${'B C A '.repeat(1500)}`)
  expect((await storedChain(blocks))(4503)).toEqual(snapshotToJson(rules.config, blocks[4503]))
})

test('one call replays a bounded number of votes, and the next goes on from there', async () => {
  const blocks = grow(genesis('ABC'), 'B+D C+E A+F '.repeat(1500))
  const snapshotAt = await storedChain(blocks)
  expect(() => snapshotAt(4500)).toThrow(expect.objectContaining({ code: 'snapshot-pending' }))
  expect(snapshotAt(4500)).toEqual(snapshotToJson(rules.config, blocks[4500]))
})
