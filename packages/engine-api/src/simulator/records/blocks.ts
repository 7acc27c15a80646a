import { type Id, present } from '../../basics/index.js'
import type { Entry, Types } from '../../chain/model.js'
import type { Member } from '../world/member.js'
import type { World } from '../world/world.js'

/** What is remembered of a block, on whatever fork. Times count from genesis. */
export interface BlockRecord {
  readonly id: Id
  readonly parent: BlockRecord | undefined
  readonly height: number
  readonly timeMs: number
  readonly author: Id
  readonly weight: bigint
  readonly bytes: number
  /** When the first node took it as valid. */
  readonly seenMs: number
  /** When it was first on an honest node's chain. */
  adoptedMs?: number
  /** When an honest node first knew it as final. */
  finalMs?: number
  readonly boosts: { readonly key: string; readonly weight: bigint; readonly atMs: number }[]
  transactions: number
}

/** The ancestor of a block at a height, or the block itself if it is no higher. */
export function ancestorAt(block: BlockRecord, height: number): BlockRecord {
  let ancestor = block
  while (ancestor.height > height && ancestor.parent) ancestor = ancestor.parent
  return ancestor
}

/** Whether one chain holds both blocks. */
export function areOnOneChain(left: BlockRecord, right: BlockRecord): boolean {
  return ancestorAt(left, right.height) === ancestorAt(right, left.height)
}

function commonAncestor(one: BlockRecord, other: BlockRecord): BlockRecord {
  let left = ancestorAt(one, other.height)
  let right = ancestorAt(other, one.height)
  while (left !== right) {
    left = present(left.parent)
    right = present(right.parent)
  }
  return left
}

/** The tree of every block that any node took as valid, built from the nodes' events alone. */
export class Blocks<T extends Types> {
  readonly genesis: BlockRecord
  /** The most blocks that an honest node gave up at once. */
  deepestReorg = 0
  readonly #world: World<T>
  readonly #records = new Map<Id, BlockRecord>()

  constructor(world: World<T>) {
    const { timeline } = world
    this.#world = world
    this.genesis = this.#add(world.blueprint.software.engine.genesis, 0)
    world.on('block', ({ honest }, { entry, bytes }) => {
      const record = this.#records.get(entry.header.id) ?? this.#add(entry, bytes.length)
      if (honest && entry.final) record.finalMs ??= timeline.nowMs
    })
    world.on('head', ({ honest }, { reverted, applied }) => {
      if (!honest) return
      this.deepestReorg = Math.max(this.deepestReorg, reverted.length)
      for (const { entry, transactions } of applied) {
        const record = this.get(entry.header.id)
        record.adoptedMs ??= timeline.nowMs
        record.transactions = transactions.length
      }
    })
    world.on('boost', ({ honest }, { key, block, weight }) => {
      const boosts = honest ? this.#records.get(block)?.boosts : undefined
      if (boosts?.every((boost) => boost.key !== key)) boosts.push({ key, weight, atMs: timeline.nowMs })
    })
  }

  /** In the order in which they were first seen, genesis first. */
  all(): BlockRecord[] {
    return [...this.#records.values()]
  }

  get(id: Id): BlockRecord {
    return present(this.#records.get(id), 'a node announces each block that it holds')
  }

  headOf({ node }: Member<T>): BlockRecord {
    return node ? this.get(node.chain.head.header.id) : this.genesis
  }

  /** The highest block on the chain of every honest node that is up. */
  agreed(): BlockRecord {
    const [first = this.genesis, ...others] = this.#heads().keys()
    return others.reduce(commonAncestor, first)
  }

  /** The chain that most of those nodes are on, genesis first. */
  canonical(): BlockRecord[] {
    const [leading] = [...this.#heads()].sort((left, right) => right[1] - left[1])
    const chain: BlockRecord[] = []
    for (let block = leading?.[0]; block?.parent; block = block.parent) chain.push(block)
    return [this.genesis, ...chain.reverse()]
  }

  #heads(): Map<BlockRecord, number> {
    const heads = new Map<BlockRecord, number>()
    for (const member of this.#world.witnesses()) {
      const head = this.headOf(member)
      heads.set(head, (heads.get(head) ?? 0) + 1)
    }
    return heads
  }

  #add({ header, author, weight }: Entry<T>, bytes: number): BlockRecord {
    const record = {
      id: header.id,
      parent: this.#records.get(header.parent),
      height: Number(header.height),
      timeMs: header.timeMs - this.#world.startMs,
      author,
      weight,
      bytes,
      seenMs: this.#world.timeline.nowMs,
      adoptedMs: undefined,
      finalMs: undefined,
      boosts: [],
      transactions: 0,
    }
    this.#records.set(header.id, record)
    return record
  }
}
