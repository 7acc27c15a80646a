import { invalid } from '@quorate/engine-api/basics'
import type { Fault } from '../crypto/signatures.js'

/** How AstroLune's files begin, for the formats that we do not share. Its plain genesis starts with a version. */
const starts = {
  genesis: ['ALPTCF01', '\x01\0', '\x02\0'],
  handoff: ['ALHAND01', 'ALPTHF01'],
  history: ['ALHIST01', 'ALPTHIS1'],
  journal: ['ALSJ'],
}

/** Names such a file, so that nobody takes it for a damaged one of ours. */
export function astroluneFault(kind: keyof typeof starts, bytes: Uint8Array): Fault {
  const start = String.fromCharCode(...bytes.subarray(0, 8))
  if (!starts[kind].some((magic) => start.startsWith(magic))) return undefined
  return invalid('astrolune-file', `this is an AstroLune ${kind}; Quorate has a ${kind} format of its own`)
}
