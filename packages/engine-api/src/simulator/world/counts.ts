import { Recent } from '../../basics/index.js'
import type { Counts } from '../../node/context.js'

const valueBits = 8
const maxValue = 2 ** valueBits - 1

/**
 * The counts that the nodes of a large network keep of notes. They all count the same keys, so one row of
 * numbers per key takes a fraction of the memory and time of a map per node.
 */
export class CountTable {
  readonly #nodes: number
  /** A cell holds the generation in which its node set it, then the value. */
  readonly #rows = new Recent<string, Uint32Array>(Number.POSITIVE_INFINITY)
  /** By node. */
  readonly #generations: Uint32Array

  constructor(nodes: number) {
    this.#nodes = nodes
    this.#generations = new Uint32Array(nodes)
  }

  /** Empty counts for a node, in place of any that it had. Like `Recent`, they hold two generations. */
  column(node: number): Counts {
    const generations = this.#generations
    let generation = (generations[node] ?? 0) + 2
    generations[node] = generation
    return {
      get: (key) => {
        const cell = this.#rows.get(key)?.[node] ?? 0
        return cell >>> valueBits >= generation - 1 ? cell & maxValue : undefined
      },
      set: (key, value) => {
        this.#rows.remember(key, this.#newRow)[node] = (generation << valueBits) | Math.min(value, maxValue)
      },
      age: () => {
        generations[node] = ++generation
      },
    }
  }

  /** Forgets the keys that no node has set since the last call. */
  age(): void {
    this.#rows.age()
  }

  readonly #newRow = (): Uint32Array => new Uint32Array(this.#nodes)
}
