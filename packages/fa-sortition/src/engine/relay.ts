import type { Random } from '@quorate/engine-api/basics'
import { bitLength } from '@quorate/praos/exact'
import type { CertificateNote } from './notes.js'

/** A wait is up to this many steps of a 32nd of a round, after the first few. */
const maxSteps = 12
const firstSteps = 4

/**
 * Decides who passes a certificate on. Every node that counts a quorum has one, each perhaps in other bytes, and
 * nodes that missed votes need just one of them. So each waits a random time, and stays silent if it hears one
 * first. Each step is twice as likely as the one before, so about two nodes speak, be there four or four thousand.
 */
export class Relay {
  readonly #random: Random
  readonly #roundMs: number
  #waiting: { readonly note: CertificateNote; readonly atMs: number }[] = []

  constructor(random: Random, roundMs: number) {
    this.#random = random
    this.#roundMs = roundMs
  }

  /** When `take` next has something, or infinity. */
  get dueMs(): number {
    return this.#waiting.reduce((first, { atMs }) => Math.min(first, atMs), Number.POSITIVE_INFINITY)
  }

  /** This node has assembled a certificate. */
  offer(note: CertificateNote, nowMs: number): void {
    const steps = firstSteps + bitLength(BigInt(this.#random(2 ** maxSteps)))
    // Within a step too, so that the few nodes of a small network, who all draw late steps, seldom tie.
    const waitMs = Math.ceil((steps * this.#roundMs + this.#random(this.#roundMs)) / 32)
    this.#waiting.push({ note, atMs: nowMs + waitMs })
  }

  /** A certificate has come from the network. */
  hear({ round, block }: CertificateNote): void {
    this.#waiting = this.#waiting.filter(({ note }) => note.round !== round || note.block !== block)
  }

  /** The certificates that it falls to this node to send. */
  take(nowMs: number): CertificateNote[] {
    const due = this.#waiting.filter(({ atMs }) => atMs <= nowMs)
    this.#waiting = this.#waiting.filter(({ atMs }) => atMs > nowMs)
    return due.map(({ note }) => note)
  }
}
