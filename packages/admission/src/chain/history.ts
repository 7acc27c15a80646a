// The sidecar of a request: every handoff from genesis, ending with the block before the request's height.
import { accept, invalid, packList, unpackList, type Verdict } from '@quorate/engine-api/basics'
import { placeFault } from '../committee.js'
import type { CryptoOptions } from '../crypto/ed25519.js'
import { Envelope, idField, u64 } from '../layout.js'
import { astroluneFault } from './astrolune.js'
import type { Genesis } from './genesis.js'
import { decodeHandoff, followHandoff } from './handoff.js'
import { type ChainState, genesisState } from './membership.js'

/** Departure: AstroLune counts every block against this bound. We count changes of membership. */
export const maxTransitions = 10_000

const envelope = new Envelope('a handoff history', 'QAHIST01', { genesis: idField, height: u64 })

/** Joins the encoded handoffs, oldest first, that lead to the context of `height`. Height 1 needs none. */
export function encodeHistory(genesis: Genesis, height: bigint, handoffs: readonly Uint8Array[]): Uint8Array {
  return envelope.write({ genesis: genesis.id, height }, packList(handoffs))
}

/** Authenticates a history from the genesis that the caller trusts, and returns the state at its height. */
export function readHistory(
  genesis: Genesis,
  bytes: Uint8Array,
  options?: CryptoOptions,
): Verdict<ChainState> {
  const refusal = astroluneFault('history', bytes) ?? envelope.refusal(bytes, 'any')
  if (refusal) return refusal
  const claimed = envelope.read(bytes)
  let state = genesisState(genesis)
  const foreign = placeFault({ genesis: claimed.genesis }, state.context)
  if (foreign) return foreign
  // The last item proves the parent, and need change nothing.
  const items = unpackList(bytes.subarray(envelope.size), maxTransitions + 1)
  if (!items)
    return invalid('malformed-history', `expected a whole list of at most ${maxTransitions} transitions`)
  for (const [index, item] of items.entries()) {
    const handoff = decodeHandoff(item)
    if (!handoff.ok) return { ...handoff, detail: `handoff ${index + 1}: ${handoff.detail}` }
    const changes = handoff.value.changes.length > 0
    if (changes ? index === maxTransitions : index < items.length - 1) {
      return invalid(
        'malformed-history',
        `expected at most ${maxTransitions} transitions, then only the parent`,
      )
    }
    const next = followHandoff(state, handoff.value, options)
    if (!next.ok) return { ...next, detail: `handoff ${index + 1}: ${next.detail}` }
    state = next.value
  }
  if (state.context.height === claimed.height) return accept(state)
  return invalid('incomplete-history', `it leads to height ${state.context.height}, not ${claimed.height}`)
}
