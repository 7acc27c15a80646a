// The chain model alone: the toy engine with its signatures taken on trust, on a disk in memory.
import { randomBytes } from 'node:crypto'
import {
  type ConsensusEngine,
  emptyPayload,
  encodePayload,
  encodeTransaction,
  encodeUint64,
  fromId,
  type Header,
  type Limits,
  present,
  unwrap,
} from '@quorate/engine-api'
import { roundRobin } from '../../examples/toy-engine/index.js'
import { type Machine, startMachine } from '../machine.js'
import { type Row, widthRow } from '../measure.js'

const slotMs = 1000
const devnet = await roundRobin.devnet({ seed: randomBytes(32), stakes: [1n], startMs: 0, blockMs: slotMs })
const engine: ConsensusEngine = {
  ...(await roundRobin.create(devnet.config)),
  verify: (checks) => checks.map(() => true),
}
const nowMs = 100_000 * slotMs

/** Messages that extend genesis, in the slots that end at `nowMs`. */
function branch(length: number, transactionsAt: (height: number) => Uint8Array[] = () => []): Uint8Array[] {
  const execution = randomBytes(8)
  let parent: Header = engine.genesis.header
  return Array.from({ length }, (_, index) => {
    const numbers = [index + 1, nowMs / slotMs - length + index].map(encodeUint64)
    const payload = encodePayload({ ...emptyPayload, transactions: transactionsAt(index), execution })
    const frame = Buffer.concat([Buffer.alloc(1 + 64), fromId(parent.id), ...numbers, payload])
    const wire = unwrap(engine.decode(frame.subarray(1)))
    if (wire.kind === 'block') parent = wire.header
    return frame
  })
}

function transactions(count: number): Uint8Array[] {
  return Array.from({ length: count }, () => encodeTransaction(randomBytes(192), nowMs + slotMs))
}

/** So low that a short chain spends as much of its time being pruned as a long one. */
const pruning = { rollbackBlocks: 100 }

function machine(limits?: Partial<Limits>, disk?: Machine['disk']): Machine {
  return startMachine({ engine, limits }, () => nowMs, disk)
}

function holding(frames: readonly Uint8Array[], limits?: Partial<Limits>): Machine {
  const one = machine(limits)
  one.take(frames)
  return one
}

function reach({ node }: Machine, height: number): void {
  const reached = node.chain.head.header.height
  if (reached !== BigInt(height)) throw new Error(`expected height ${height}, got ${reached}`)
}

export async function* rows(): AsyncIterable<Row> {
  yield widthRow('node: import and prune # blocks', 3000, (size) => {
    const blocks = branch(size)
    return () => () => reach(holding(blocks, pruning), size)
  })
  yield widthRow('node: a reorg # deep, with the same transactions on both sides', 200, (size) => {
    const shared = transactions(10 * (size + 1))
    const [old, rival] = [size, size + 1].map((length) =>
      branch(length, (index) => shared.slice(10 * index, 10 * index + 10)),
    )
    return () => {
      const one = holding(present(old))
      return () => {
        one.take(present(rival))
        reach(one, size + 1)
      }
    }
  })
  yield widthRow('node: submit # transactions, then drain them in blocks of 500', 10_000, (size) => {
    const waiting = transactions(size)
    const blocks = branch(size / 500, (index) => waiting.slice(500 * index, 500 * index + 500))
    return () => () => {
      const one = machine()
      for (const transaction of waiting) unwrap(one.node.submit(transaction))
      one.take(blocks)
      reach(one, size / 500)
    }
  })
  yield widthRow('node: catch up # blocks', 3000, (size) => {
    const ahead = holding(branch(size), pruning)
    return () => () => {
      const late = machine(pruning)
      for (const { node } of [late, ahead]) node.connect('peer')
      while (ahead.outbox.length > 0) {
        late.take(ahead.outbox.splice(0))
        ahead.take(late.outbox.splice(0))
      }
      reach(late, size)
    }
  })
  yield widthRow('node: restart on # blocks', 3000, (size) => {
    const { disk } = holding(branch(size))
    return () => () => reach(machine({}, disk), size)
  })
}
