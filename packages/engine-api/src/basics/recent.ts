/**
 * A map that remembers at least its last `capacity` keys and at most twice as many. It forgets a whole
 * generation at once, which costs less per key than an exact order of use.
 */
export class Recent<K, V> {
  readonly #capacity: number
  #young = new Map<K, V>()
  #old = new Map<K, V>()

  constructor(capacity: number) {
    this.#capacity = capacity
  }

  get size(): number {
    return this.#young.size + this.#old.size
  }

  get(key: K): V | undefined {
    return this.#young.get(key) ?? this.#old.get(key)
  }

  set(key: K, value: V): void {
    if (this.#young.size >= this.#capacity) this.age()
    this.#young.set(key, value)
  }

  /** The value under `key`, computed if it is missing. A key that is in use is never forgotten. */
  remember(key: K, compute: () => V): V {
    let value = this.#young.get(key)
    if (value === undefined) {
      value = this.#old.get(key) ?? compute()
      this.set(key, value)
    }
    return value
  }

  /** Forgets every key that was not set since the last call. */
  age(): void {
    this.#old = this.#young
    this.#young = new Map()
  }
}
