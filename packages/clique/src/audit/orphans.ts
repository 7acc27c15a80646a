import type { Id } from '@quorate/engine-api/basics'
import type { SealedHeader } from '../header/seal.js'

/** A header with its place in the input. */
export interface Arrival {
  readonly header: SealedHeader
  readonly origin?: string
}

const maxOrphans = 20_000

/** Headers that came before their parents. */
export class Orphans {
  readonly #byParent = new Map<Id, Arrival[]>()
  readonly #hashes = new Set<Id>()

  get overflowing(): boolean {
    return this.#hashes.size > maxOrphans
  }

  has(hash: Id): boolean {
    return this.#hashes.has(hash)
  }

  add(orphan: Arrival): void {
    const { hash, fields } = orphan.header
    const siblings = this.#byParent.get(fields.parentHash) ?? []
    siblings.push(orphan)
    this.#byParent.set(fields.parentHash, siblings)
    this.#hashes.add(hash)
  }

  /** Removes and gives those that waited for `parent`. */
  release(parent: Id): Arrival[] {
    const children = this.#byParent.get(parent) ?? []
    this.#byParent.delete(parent)
    for (const { header } of children) this.#hashes.delete(header.hash)
    return children
  }

  lowest(): Arrival | undefined {
    return [...this.#byParent.values()]
      .flat()
      .sort((left, right) => left.header.fields.number - right.header.fields.number)[0]
  }
}
