import { equalBytes, present } from '@quorate/engine-api/basics'
import type { Group } from './backends/backend.js'
import type { Decoded } from './points.js'

/** Signatures join the running total this many at a time. */
const termsPerSum = 32

/** A sum with some of its terms taken out again. */
export function sumWithout<P>({ sum, negate }: Group<P>, total: P, terms: P[]): P {
  return terms.length === 0 ? total : sum([total, negate(sum(terms))])
}

interface Known<S> extends Decoded<S> {
  /** The last search that named its signer. Marking them costs less than a set of them would. */
  search: number
}

/**
 * The verified signatures of one message. A key has only one, so when every signer's is known, the only valid
 * aggregate is their sum, and judging it takes no pairing.
 */
export class KnownSignatures<K, S> {
  readonly #group: Group<S>
  readonly #bySigner = new Map<Decoded<K>, Known<S>>()
  /** Together, these sum to all of the signatures. */
  #partialSums: S[] = []
  #searches = 0

  constructor(group: Group<S>) {
    this.#group = group
  }

  add(signer: Decoded<K>, { bytes, point }: Decoded<S>): void {
    if (this.#bySigner.has(signer)) return
    this.#bySigner.set(signer, { bytes, point, search: 0 })
    if (this.#partialSums.push(point) === termsPerSum) this.#partialSums = [this.#total()]
  }

  /** Whether `claimed` is these signers' aggregate, if all of their signatures are known. */
  judge(signers: readonly Decoded<K>[], claimed: Uint8Array): boolean | undefined {
    if (signers.length === 1) {
      const signature = this.#bySigner.get(present(signers[0]))
      return signature && equalBytes(signature.bytes, claimed)
    }
    const aggregate = this.#sumOfMost(signers) ?? this.#sumOf(signers)
    if (aggregate === undefined) return undefined
    // It is the identity exactly when the keys cancel.
    return !this.#group.isIdentity(aggregate) && equalBytes(this.#group.encode(aggregate), claimed)
  }

  #total(): S {
    return this.#group.sum(this.#partialSums)
  }

  #sumOf(signers: readonly Decoded<K>[]): S | undefined {
    if (!signers.every((signer) => this.#bySigner.has(signer))) return undefined
    return this.#group.sum(signers.map((signer) => present(this.#bySigner.get(signer)).point))
  }

  /** The total less the others, where those are the fewer and each signer is known and named once. */
  #sumOfMost(signers: readonly Decoded<K>[]): S | undefined {
    const { size } = this.#bySigner
    if (signers.length < termsPerSum || signers.length > size || 2 * signers.length <= size) return undefined
    const search = ++this.#searches
    for (const signer of signers) {
      const known = this.#bySigner.get(signer)
      if (known === undefined || known.search === search) return undefined
      known.search = search
    }
    const others: S[] = []
    for (const known of this.#bySigner.values()) if (known.search !== search) others.push(known.point)
    return sumWithout(this.#group, this.#total(), others)
  }
}
