import type { Id } from '../basics/index.js'
import type { Entry, Header, Payload, Types } from '../chain/model.js'
import type { Block } from './block.js'

/** Finds the large parts of a block's entry, wherever they are by now. */
export interface Source<T extends Types> {
  block(block: Block<T>): T['block']
  payload(block: Block<T>): Payload | Id
}

/** The entry of a shelved block. It fetches its block and payload when asked, and holds neither. */
export class StandIn<T extends Types> implements Entry<T> {
  readonly header: Header
  readonly state: T['state']
  readonly author: Id
  readonly weight: bigint
  readonly final: boolean
  readonly #owner: Block<T>
  readonly #source: Source<T>

  constructor(owner: Block<T>, source: Source<T>) {
    const { entry } = owner
    this.header = entry.header
    this.state = entry.state
    this.author = entry.author
    this.weight = entry.weight
    this.final = entry.final
    this.#owner = owner
    this.#source = source
  }

  get block(): T['block'] {
    return this.#source.block(this.#owner)
  }

  get payload(): Payload | Id {
    return this.#source.payload(this.#owner)
  }
}
