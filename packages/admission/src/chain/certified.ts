// The framing of a block with its votes. A light client's tools need no more of a block than this.
import { accept, type Verdict } from '@quorate/engine-api/basics'
import { Envelope } from '../layout.js'
import { encodeHandoff } from './handoff.js'

export const envelopes = {
  precommit: new Envelope('a final block', 'QABLCK01', {}),
  prevote: new Envelope('a locked block', 'QALOCK01', {}),
}

export const certifiedParts = ['header', 'changes', 'votes', 'payload'] as const

/** The encoded handoff of an encoded final block. The payload is not read. */
export function handoffOf(block: Uint8Array): Verdict<Uint8Array> {
  const parts = envelopes.precommit.split(block, certifiedParts)
  return parts.ok ? accept(encodeHandoff(parts.value)) : parts
}
