import { encodeUint64, present, type Random, seededRandom } from '@quorate/engine-api/basics'

/** The draws of one seed. */
export class Dice {
  readonly #random: Random

  constructor(seed: number) {
    this.#random = seededRandom(encodeUint64(seed), 'fuzz')
  }

  /** A whole number from `min` to `max`, both included. */
  between(min: number, max: number): number {
    return min + this.#random(max - min + 1)
  }

  /** True once in `times`. */
  oneIn(times: number): boolean {
    return this.#random(times) === 0
  }

  pick<V>(items: readonly V[]): V {
    return present(items[this.#random(items.length)])
  }

  shuffle<V>(items: readonly V[]): V[] {
    const shuffled: V[] = []
    for (const item of items) shuffled.splice(this.#random(shuffled.length + 1), 0, item)
    return shuffled
  }

  /** From one to `most` of the items, in their order. */
  some<V>(items: readonly V[], most: number = items.length): V[] {
    const chosen = new Set(this.shuffle(items).slice(0, this.between(1, Math.max(1, most))))
    return items.filter((item) => chosen.has(item))
  }
}
