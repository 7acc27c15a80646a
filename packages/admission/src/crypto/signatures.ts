import type { Check, Refusal, Verdict } from '@quorate/engine-api/basics'
import { type CryptoOptions, verifySignature } from './ed25519.js'

/**
 * How a rule asks whether a signature holds. Each rule is written once against this: plain functions
 * answer at once, while the engine says yes and hands the checks to its node, which verifies them all.
 */
export type Holds = (publicKey: Uint8Array, message: Uint8Array, signature: Uint8Array) => boolean

export const scheme = 'ed25519'

export function verifyingNow(options?: CryptoOptions): Holds {
  return (publicKey, message, signature) => verifySignature(publicKey, message, signature, options)
}

/** Runs a rule, and returns its verdict with every signature that it asked about still to be verified. */
export function verifyingLater<V>(rule: (holds: Holds) => Verdict<V>): Verdict<V> {
  const checks: Check[] = []
  const verdict = rule((publicKey, message, signature) => {
    checks.push({ scheme, keys: [publicKey], message, signature })
    return true
  })
  return verdict.ok ? { ...verdict, unverified: checks } : verdict
}

/** A rule's finding: why it refuses, or nothing. */
export type Fault = Refusal | undefined
