// A signature s by key k of a message with hash h holds when e(s, g) = e(h, k). Many hold, but for a chance
// of 2^-64, when e(Σ c·s, g) = Π e(h, k)^c for secret random coefficients c. Without those, errors could
// cancel: two pools could shift their signatures by +D and -D.
import { randomBytes } from '@noble/hashes/utils.js'
import { present } from '@quorate/engine-api/basics'
import type { Backend } from './backends/backend.js'

/** One pairing equation. Equations of one message share a `hash` object, and those of one signer a `key`. */
export interface Equation<K, S, H> {
  readonly key: K
  readonly signature: S
  readonly hash: H
}

interface Scaled<K, S, H> extends Equation<K, S, H> {
  readonly coefficient: bigint
}

/** Web Crypto gives at most 65,536 bytes a call. */
const coefficientsPerDraw = 8192

function drawCoefficients(count: number): bigint[] {
  const coefficients: bigint[] = []
  while (coefficients.length < count) {
    const bytes = randomBytes(8 * Math.min(count - coefficients.length, coefficientsPerDraw))
    for (const drawn of new BigUint64Array(bytes.buffer)) if (drawn !== 0n) coefficients.push(drawn)
  }
  return coefficients
}

function groupBy<V, L>(items: readonly V[], label: (item: V) => L): Map<L, V[]> {
  const groups = new Map<L, V[]>()
  for (const item of items) {
    const group = groups.get(label(item))
    if (group) group.push(item)
    else groups.set(label(item), [item])
  }
  return groups
}

function coefficientsOf(equations: readonly { readonly coefficient: bigint }[]): bigint[] {
  return equations.map(({ coefficient }) => coefficient)
}

/** The right-hand side, in few pairings: one per shared message, and one per signer of the rest. */
function mergeTerms<K, S, H>(backend: Backend<K, S, H>, equations: readonly Scaled<K, S, H>[]): [H, K][] {
  const terms: [H, K][] = []
  const lone: Scaled<K, S, H>[] = []
  for (const [hash, group] of groupBy(equations, ({ hash }) => hash)) {
    if (group.length === 1) lone.push(...group)
    else
      terms.push([
        hash,
        backend.keys.combine(
          group.map(({ key }) => key),
          coefficientsOf(group),
        ),
      ])
  }
  for (const [key, group] of groupBy(lone, ({ key }) => key)) {
    terms.push([
      backend.combineHashes(
        group.map(({ hash }) => hash),
        coefficientsOf(group),
      ),
      key,
    ])
  }
  return terms
}

function allHold<K, S, H>(backend: Backend<K, S, H>, equations: readonly Equation<K, S, H>[]): boolean {
  if (equations.length === 1) {
    const { key, signature, hash } = present(equations[0])
    return backend.pairingsMatch(signature, [[hash, key]])
  }
  const coefficients = drawCoefficients(equations.length)
  const scaled = equations.map(({ key, signature, hash }, index) => ({
    key,
    signature,
    hash,
    coefficient: present(coefficients[index]),
  }))
  const signatures = equations.map(({ signature }) => signature)
  return backend.pairingsMatch(
    backend.signatures.combine(signatures, coefficients),
    mergeTerms(backend, scaled),
  )
}

/**
 * Says which equations hold, trying all of them at once first. A run that fails is halved down to its first
 * forgery. Later runs are half as long as the mean distance between forgeries so far, so a few forgeries
 * cost a few pairings each, and nothing but forgeries costs little more than single checks do.
 */
export function judge<K, S, H>(
  backend: Backend<K, S, H>,
  equations: readonly Equation<K, S, H>[],
): boolean[] {
  const answers = equations.map(() => true)
  let forgeries = 0
  for (let start = 0; start < equations.length; ) {
    const length = forgeries === 0 ? equations.length : Math.max(Math.floor(start / forgeries / 2), 1)
    let end = Math.min(start + length, equations.length)
    if (!allHold(backend, equations.slice(start, end))) {
      while (end - start > 1) {
        const middle = Math.floor((start + end) / 2)
        if (allHold(backend, equations.slice(start, middle))) start = middle
        else end = middle
      }
      answers[start] = false
      forgeries++
    }
    start = end
  }
  return answers
}
