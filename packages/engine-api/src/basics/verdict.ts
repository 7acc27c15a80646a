import type { Id } from './id.js'

/** A signature still to be verified. Plain data, so it can be batched, cached or sent to a worker. */
export interface Check {
  readonly scheme: string
  readonly keys: readonly Uint8Array[]
  readonly message: Uint8Array
  readonly signature: Uint8Array
}

/** Why input was not taken. Only `invalid` blames the sender, `early` is retried and `stale` is dropped. */
export interface Refusal {
  readonly ok: false
  readonly kind: 'invalid' | 'early' | 'stale'
  /** Stable and in kebab case. Programs may depend on it; they must not depend on `detail`. */
  readonly code: string
  readonly detail: string
  /** The block whose arrival would let an `early` input be judged. */
  readonly needs?: Id
}

/** Input that passed every rule but the signatures in `unverified`. It counts once those are verified. */
export interface Accepted<V> {
  readonly ok: true
  readonly value: V
  readonly unverified: readonly Check[]
  /**
   * Names a signer's one chance to speak, uniquely across the network, such as `vote/12/<signer>`.
   * Two different messages with one turn are an equivocation.
   */
  readonly turn?: string
  /**
   * For a note with no one signer and many valid forms, such as a certificate: what they all say. A node
   * caps them as it does a turn, but two are no offence.
   */
  readonly topic?: string
}

/** The answer to anything that a peer or a file could have made up. */
export type Verdict<V> = Accepted<V> | Refusal

const noChecks: readonly Check[] = Object.freeze([])

/** Accepts `value`, subject to the `unverified` signatures. */
export function accept<V>(value: V, unverified: readonly Check[] = noChecks, turn?: string): Accepted<V> {
  return { ok: true, value, unverified, turn }
}

/** Refuses input that no honest sender would produce. */
export function invalid(code: string, detail: string): Refusal {
  return { ok: false, kind: 'invalid', code, detail }
}

/** Refuses input that cannot be judged yet. */
export function early(code: string, detail: string, needs?: Id): Refusal {
  return { ok: false, kind: 'early', code, detail, needs }
}

/** Refuses input that no longer matters. */
export function stale(code: string, detail: string): Refusal {
  return { ok: false, kind: 'stale', code, detail }
}
