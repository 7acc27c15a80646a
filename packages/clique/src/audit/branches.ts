import type { ConsensusEngine, Entry } from '@quorate/engine-api'
import { assert, type Id, present, unwrap } from '@quorate/engine-api/basics'
import type { CliqueTypes } from '../engine/types.js'
import { type BlockRecord, recordOf } from './activity.js'

type CliqueEntry = Entry<CliqueTypes>

/** A valid block. Most keep only their header's bytes, from which the entry can be made again. */
export interface Link {
  readonly record: BlockRecord
  readonly bytes: Uint8Array
  parent: Link | undefined
  waypoint: CliqueEntry | undefined
}

/** Two default epochs. Each block that is held takes about 1 kB. */
export const maxForkDepth = 60_000
const waypointBlocks = 64
const recentEntries = 64

/** Enough of a hash to know a block again, in eight bytes. */
function fingerprint(hash: Id): number {
  return Number(hash.slice(0, 15))
}

/** Every branch within `depth` blocks of the heaviest head, and a fingerprint of each older block. */
export class Branches {
  readonly #engine: ConsensusEngine<CliqueTypes>
  readonly #depth: number
  readonly #links = new Map<Id, Link>()
  readonly #buried: number[] = []
  /** The newest entries, by number modulo their count, so that short side branches replay nothing. */
  readonly #recent: CliqueEntry[] = []
  #root: Link
  #headLink: Link
  #head: CliqueEntry

  constructor(engine: ConsensusEngine<CliqueTypes>, depth: number) {
    const { genesis } = engine
    this.#engine = engine
    this.#depth = depth
    this.#head = genesis
    this.#root = this.#headLink = this.#link(genesis, undefined, recordOf(undefined, genesis.state))
    this.#root.waypoint = genesis
  }

  get head(): CliqueEntry {
    return this.#head
  }

  /** The number of the oldest block that can still be a parent. */
  get floor(): number {
    return this.#root.record.number
  }

  has(number: number, hash: Id): boolean {
    if (number >= this.floor) return this.#links.has(hash)
    return this.#buried[this.#buried.length - (this.floor - number)] === fingerprint(hash)
  }

  entry(hash: Id): CliqueEntry | undefined {
    if (hash === this.#head.header.id) return this.#head
    const link = this.#links.get(hash)
    return link && this.#rebuild(link)
  }

  /** The blocks from the oldest that is held up to `tip`. */
  path(tip: Id = this.#head.header.id): Link[] {
    const links: Link[] = []
    for (let link = this.#links.get(tip); link; link = link.parent) links.push(link)
    return links.reverse()
  }

  insert(parent: CliqueEntry, entry: CliqueEntry): void {
    const head = this.#head
    const parentLink = parent === head ? this.#headLink : present(this.#links.get(parent.header.id))
    const link = this.#link(entry, parentLink, recordOf(parent.state, entry.state))
    const gain = entry.state.totalDifficulty - head.state.totalDifficulty
    if (gain > 0n || (gain === 0n && this.#engine.breakTie(entry, head))) {
      this.#head = entry
      this.#headLink = link
    }
  }

  /** Lets go of what lies too deep, a stretch at a time, and gives the head's blocks among it. */
  bury(): BlockRecord[] {
    const excess = this.#headLink.record.number - this.floor - this.#depth
    if (excess * 16 <= this.#depth) return []
    const path = this.path()
    const root = present(path[excess])
    root.waypoint = this.#rebuild(root)
    root.parent = undefined
    this.#root = root
    // A map iterates in order of insertion, so a parent's fate is settled before its child's.
    for (const [hash, link] of this.#links) {
      if (link !== root && !(link.parent && this.#links.has(link.parent.record.hash)))
        this.#links.delete(hash)
    }
    const records = path.slice(0, excess).map(({ record }) => record)
    for (const { hash } of records) this.#buried.push(fingerprint(hash))
    return records
  }

  #link(entry: CliqueEntry, parent: Link | undefined, record: BlockRecord): Link {
    const waypoint = record.number % waypointBlocks === 0 ? entry : undefined
    const link = { record, bytes: entry.block.header.bytes, parent, waypoint }
    this.#links.set(record.hash, link)
    this.#recent[record.number % recentEntries] = entry
    return link
  }

  #rebuild({ record, bytes, parent, waypoint }: Link): CliqueEntry {
    const recent = this.#recent[record.number % recentEntries]
    if (recent?.header.id === record.hash) return recent
    if (waypoint) return waypoint
    const wire = unwrap(this.#engine.decode(bytes))
    assert(wire.kind === 'block', 'Clique has only blocks')
    const entry = unwrap(this.#engine.apply(this.#rebuild(present(parent)), wire.block))
    this.#recent[record.number % recentEntries] = entry
    return entry
  }
}
