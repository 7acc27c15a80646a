import { type Id, invalid } from '@quorate/engine-api/basics'
import type { Context } from '../committee.js'
import { isStrongKey } from '../crypto/ed25519.js'
import type { Fault } from '../crypto/signatures.js'
import { type Field, idField, keyField, struct, u32, u64, zeroId } from '../layout.js'

/** What is asked for, at exactly one height and parent of one chain. It names no weight: genesis sets that. */
export interface Intent {
  readonly chainId: number
  readonly genesis: Id
  /** The height of the only block that may include it. */
  readonly height: bigint
  readonly parent: Id
  readonly committeeRoot: Id
  /** The key to admit or to remove. */
  readonly publicKey: Uint8Array
}

export const intentField: Field<Intent> = struct<Intent>({
  chainId: u32,
  genesis: idField,
  height: u64,
  parent: idField,
  committeeRoot: idField,
  publicKey: keyField,
})

/** No height follows it, so nobody admitted there could ever take part. */
export const terminalHeight = 2n ** 64n - 1n

export function intentAt(
  { chainId, genesis, height, parent, committeeRoot }: Context,
  publicKey: Uint8Array,
): Intent {
  return { chainId, genesis, height, parent, committeeRoot, publicKey }
}

/** The rules that need no chain. */
export function intentFault(intent: Intent): Fault {
  const zero = (['genesis', 'parent', 'committeeRoot'] as const).find((name) => intent[name] === zeroId)
  if (zero || intent.chainId === 0) return invalid('zero-field', `the request's ${zero ?? 'chainId'} is zero`)
  if (intent.height === 0n) return invalid('zero-field', "the request's height is zero")
  if (intent.height === terminalHeight) return invalid('terminal-height', 'no block follows that height')
  if (!isStrongKey(intent.publicKey)) return invalid('weak-key', 'expected a strong, canonical Ed25519 key')
  return undefined
}
