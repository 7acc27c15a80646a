import { invalid, type Verdict } from '../basics/index.js'
import type { ConsensusEngine } from '../engine.js'
import type { Entry, Header, Types } from './model.js'

/** An engine's `apply`, under the rules that the chain model itself rests on. */
export function link<T extends Types>(
  engine: ConsensusEngine<T>,
  parent: Entry<T>,
  { header, block }: { readonly header: Header; readonly block: T['block'] },
): Verdict<Entry<T>> {
  const verdict = engine.apply(parent, block)
  const { id, height, timeMs } = parent.header
  if (verdict.ok && (header.parent !== id || header.height !== height + 1n || header.timeMs < timeMs)) {
    return invalid(
      'broken-link',
      `block ${header.height} with parent ${header.parent} at time ${header.timeMs} cannot follow block ${height}, ${id}, at time ${timeMs}`,
    )
  }
  return verdict
}
