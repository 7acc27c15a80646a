import { type Id, present } from '../basics/index.js'
import type { Entry, Header, Payload, Types } from '../chain/model.js'
import type { Block } from './block.js'

function payloadOf(block: unknown): Payload | undefined {
  return (block as { readonly payload?: Payload } | undefined)?.payload
}

/** Whether an entry can be put together again from the block that its bytes decode to. */
export function canStandIn<T extends Types>({ block, payload }: Entry<T>, decoded: T['block']): boolean {
  return block === decoded && (typeof payload === 'string' || payload === payloadOf(decoded))
}

/** The entry of a shelved block. It fetches its block and payload when asked, and holds neither. */
export class StandIn<T extends Types> implements Entry<T> {
  readonly header: Header
  readonly state: T['state']
  readonly author: Id
  readonly weight: bigint
  readonly final: boolean
  readonly #blob: Id | undefined
  readonly #owner: Block<T>
  readonly #fetch: (owner: Block<T>) => T['block']

  constructor(owner: Block<T>, fetch: (owner: Block<T>) => T['block']) {
    const { entry } = owner
    this.header = entry.header
    this.state = entry.state
    this.author = entry.author
    this.weight = entry.weight
    this.final = entry.final
    this.#blob = typeof entry.payload === 'string' ? entry.payload : undefined
    this.#owner = owner
    this.#fetch = fetch
  }

  get block(): T['block'] {
    return this.#fetch(this.#owner)
  }

  get payload(): Payload | Id {
    return this.#blob ?? present(payloadOf(this.block))
  }

  /** The whole entry again. */
  with(block: T['block']): Entry<T> {
    const { header, state, author, weight, final } = this
    return { header, block, state, author, weight, final, payload: this.#blob ?? present(payloadOf(block)) }
  }
}
