import { type Random, seededRandom, viewOf } from '../../basics/index.js'
import type { Types } from '../../chain/model.js'
import { encodeTransaction } from '../../chain/transaction.js'
import type { End } from '../faults/log.js'
import type { Transactions } from '../records/transactions.js'
import type { World } from '../world/world.js'
import type { Action } from './steps.js'

/** Makes the body of the load's transaction number `index`, of about `bytes` bytes. No two may be equal. */
export type LoadBody = (index: number, bytes: number) => Uint8Array

const expiryBytes = 8

const numberedBody: LoadBody = (index, bytes) => {
  const body = new Uint8Array(bytes)
  viewOf(body).setBigUint64(0, BigInt(index))
  return body
}

/** Clients that submit transactions at an even rate, each to a node drawn from those that are up. */
export class Load<T extends Types> {
  readonly #world: World<T>
  readonly #transactions: Transactions<T>
  readonly #body: LoadBody
  readonly #random: Random
  #current: Action<'load'> | undefined
  #made = 0

  constructor(world: World<T>, transactions: Transactions<T>, body: LoadBody = numberedBody) {
    this.#world = world
    this.#transactions = transactions
    this.#body = body
    this.#random = seededRandom(world.seed, 'load')
  }

  /** Replaces any earlier load. */
  begin(action: Action<'load'>): End {
    const { timeline } = this.#world
    const fromMs = timeline.nowMs
    const dueMs = (count: number): number => fromMs + Math.floor((1000 * count) / action.perSecond)
    let count = 0
    const submitDue = (): void => {
      if (this.#current !== action) return
      for (; dueMs(count) <= timeline.nowMs; count++) this.#submit(action)
      timeline.after(dueMs(count) - timeline.nowMs, submitDue)
    }
    this.#current = action
    if (action.perSecond > 0) submitDue()
    return () => {
      if (this.#current === action) this.#current = undefined
    }
  }

  #submit({ nodes, bytes, lifetime }: Action<'load'>): void {
    const world = this.#world
    const members = nodes?.map((name) => world.member(name)) ?? world.members
    const first = this.#random(members.length)
    for (let tried = 0; tried < members.length; tried++) {
      const member = members[(first + tried) % members.length]
      if (!member?.node || !(nodes || member.honest)) continue
      const body = this.#body(this.#made++, bytes - expiryBytes)
      this.#transactions.submit(
        member,
        encodeTransaction(body, world.startMs + world.timeline.nowMs + lifetime),
      )
      return
    }
  }
}
