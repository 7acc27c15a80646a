import type { Id, Verdict } from '../../basics/index.js'
import type { Types } from '../../chain/model.js'
import type { Member } from '../world/member.js'
import type { World } from '../world/world.js'
import type { BlockRecord, Blocks } from './blocks.js'

/** A transaction that a node took into its mempool. */
export interface Submission<T extends Types> {
  readonly submittedMs: number
  readonly expiresAtMs: number
  readonly member: Member<T>
  /** Which start of the member took it. */
  readonly starts: number
}

/** How often expired submissions are dropped. */
const sweepMs = 60_000

/** What was submitted, and which blocks hold it. */
export class Transactions<T extends Types> {
  /** Those that have not expired. */
  readonly live = new Map<Id, Submission<T>>()
  /** For each block that an honest node applied, when its transactions were submitted. */
  readonly submittedMsByBlock = new Map<BlockRecord, number[]>()
  accepted = 0
  refused = 0
  readonly #world: World<T>

  constructor(world: World<T>, blocks: Blocks<T>) {
    this.#world = world
    world.on('head', ({ honest }, { applied }) => {
      for (const { entry, transactions } of honest ? applied : []) {
        const block = blocks.get(entry.header.id)
        if (transactions.length === 0 || this.submittedMsByBlock.has(block)) continue
        this.submittedMsByBlock.set(
          block,
          transactions.flatMap(({ id }) => this.live.get(id)?.submittedMs ?? []),
        )
      }
    })
    world.timeline.every(sweepMs, () => {
      // A block may be dated before it is applied, so an expired transaction is kept for one more sweep.
      const limitMs = world.startMs + world.timeline.nowMs - sweepMs
      for (const [id, { expiresAtMs }] of this.live) if (expiresAtMs < limitMs) this.live.delete(id)
    })
  }

  /** Gives the node's verdict, or nothing if it is down. */
  submit(member: Member<T>, bytes: Uint8Array): Verdict<Id> | undefined {
    const read = this.#world.blueprint.software.codec.transaction(bytes)
    const fresh = read.ok && !this.live.has(read.value.id) ? read.value : undefined
    // Noted first, because a node may put it in a block before it answers.
    if (fresh) {
      const submittedMs = this.#world.timeline.nowMs
      this.live.set(fresh.id, { submittedMs, expiresAtMs: fresh.expiresAtMs, member, starts: member.starts })
    }
    const verdict = member.call((node) => node.submit(bytes))
    if (!verdict?.ok) this.refused++
    else if (fresh) this.accepted++
    if (fresh && !verdict?.ok) this.live.delete(fresh.id)
    return verdict
  }
}
