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
  type Host,
  Node,
  present,
  unwrap,
} from '@quorate/engine-api'
import { roundRobin } from '../../examples/toy-engine/index.js'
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

interface Machine {
  readonly node: Node
  readonly disk: Map<string, Uint8Array>
  readonly outbox: Uint8Array[]
  take(frames: readonly Uint8Array[]): void
}

function machine(disk = new Map<string, Uint8Array>()): Machine {
  const outbox: Uint8Array[] = []
  const confirmations: (() => void)[] = []
  const nothing = (): void => {}
  const host: Host<never> = {
    ...{ wakeAt: nothing, broadcast: nothing, holdJournal: nothing, emit: nothing },
    now: () => nowMs,
    send: (_peer, frame) => outbox.push(frame),
    read: (key) => disk.get(key),
    write({ chain }, confirm) {
      for (const [key, value] of chain) value ? disk.set(key, value) : disk.delete(key)
      confirmations.push(confirm)
    },
  }
  const node = new Node({ engine, host, seed: randomBytes(32) })
  node.start()
  const take = (frames: readonly Uint8Array[]): void => {
    for (const frame of frames) {
      node.receive('peer', frame)
      while (confirmations.length > 0) present(confirmations.shift())()
    }
  }
  return { node, disk, outbox, take }
}

function holding(frames: readonly Uint8Array[]): Machine {
  const one = machine()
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
    return () => () => reach(holding(blocks), size)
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
    const ahead = holding(branch(size))
    return () => () => {
      const late = machine()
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
    return () => () => reach(machine(disk), size)
  })
}
