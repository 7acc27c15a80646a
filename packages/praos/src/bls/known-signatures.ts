import { equalBytes } from '@quorate/engine-api/basics'
import type { Group } from './backends/backend.js'
import type { Decoded } from './points.js'

/** Signatures join the running total this many at a time. */
const termsPerSum = 32

/** A sum with some of its terms taken out again. */
export function sumWithout<P>({ sum, negate }: Group<P>, total: P, terms: P[]): P {
  return terms.length === 0 ? total : sum([total, negate(sum(terms))])
}

/**
 * The verified signatures of one message. A key has only one, so when every signer's is known, the only valid
 * aggregate is their sum, and judging it takes no pairing.
 */
export class KnownSignatures<K, S> {
  readonly #group: Group<S>
  readonly #bySigner = new Map<Decoded<K>, Decoded<S>>()
  /** Together, these sum to all of the signatures. */
  #partialSums: S[] = []

  constructor(group: Group<S>) {
    this.#group = group
  }

  add(signer: Decoded<K>, signature: Decoded<S>): void {
    if (this.#bySigner.has(signer)) return
    this.#bySigner.set(signer, signature)
    if (this.#partialSums.push(signature.point) === termsPerSum) this.#partialSums = [this.#total()]
  }

  /** Whether `claimed` is these signers' aggregate, if all of their signatures are known. */
  judge(signers: readonly Decoded<K>[], claimed: Uint8Array): boolean | undefined {
    const known: S[] = []
    for (const signer of signers) {
      const signature = this.#bySigner.get(signer)
      if (signature === undefined) return undefined
      if (signers.length === 1) return equalBytes(signature.bytes, claimed)
      known.push(signature.point)
    }
    const aggregate = this.#sumOfMost(signers) ?? this.#group.sum(known)
    // It is the identity exactly when the keys cancel.
    return !this.#group.isIdentity(aggregate) && equalBytes(this.#group.encode(aggregate), claimed)
  }

  #total(): S {
    return this.#group.sum(this.#partialSums)
  }

  /** The total less the others, where they are the fewer and no signer is repeated. */
  #sumOfMost(signers: readonly Decoded<K>[]): S | undefined {
    if (signers.length < termsPerSum || 2 * signers.length <= this.#bySigner.size) return undefined
    const distinct = new Set(signers)
    if (distinct.size < signers.length) return undefined
    const others: S[] = []
    this.#bySigner.forEach(({ point }, signer) => {
      if (!distinct.has(signer)) others.push(point)
    })
    return sumWithout(this.#group, this.#total(), others)
  }
}
