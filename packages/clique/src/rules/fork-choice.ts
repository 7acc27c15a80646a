import type { Snapshot } from './snapshot.js'

/** The four steps of EIP-3436, in order. */
export type ForkRule = 'total-difficulty' | 'lower-number' | 'longest-since-turn' | 'lower-hash'

/** Which of two heads EIP-3436 keeps, and by which step. Both must count difficulty from one start. */
export function chooseHead(
  left: Snapshot,
  right: Snapshot,
): { readonly head: Snapshot; readonly rule: ForkRule } {
  const by = (rule: ForkRule, leftWins: boolean): { head: Snapshot; rule: ForkRule } => ({
    head: leftWins ? left : right,
    rule,
  })
  if (left.totalDifficulty !== right.totalDifficulty)
    return by('total-difficulty', left.totalDifficulty > right.totalDifficulty)
  const longer = left.header.fields.number - right.header.fields.number
  if (longer !== 0) return by('lower-number', longer < 0)
  if (left.blocksSinceTurn !== right.blocksSinceTurn)
    return by('longest-since-turn', left.blocksSinceTurn > right.blocksSinceTurn)
  return by('lower-hash', left.header.hash <= right.header.hash)
}
