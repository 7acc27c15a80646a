import { digestId } from '@quorate/engine-api/basics'
import { keyBytes, signatureBytes } from '../bls/index.js'
import { type CborReader, encodeCbor } from '../cbor/index.js'
import type { PoolId, RegisteredKey } from '../stake/index.js'
import { frame } from './frame.js'

/** A new voting key or none, or a new stake. */
export type Amendment =
  | { readonly field: 'key'; readonly key?: RegisteredKey }
  | { readonly field: 'stake'; readonly stake: bigint }

/** What a pool signs to amend its own entry in the registry. */
export interface UnsignedChange {
  readonly poolKey: Uint8Array
  /** Above that of the pool's last change to the same field, so that none applies twice. */
  readonly sequence: number
  readonly amendment: Amendment
}

/** Travels as a note until a block holds it. */
export interface Change extends UnsignedChange {
  readonly kind: 'change'
  readonly poolId: PoolId
  readonly signature: Uint8Array
}

const fields = ['key', 'stake'] as const

/** A pool is named by the first 28 bytes of its pool key's hash. */
export function poolIdOf(poolKey: Uint8Array): PoolId {
  return digestId(poolKey).slice(2, 58)
}

function toItems({ poolKey, sequence, amendment }: UnsignedChange): (Uint8Array | number | bigint)[] {
  const head = [poolKey, sequence, fields.indexOf(amendment.field)]
  if (amendment.field === 'stake') return [...head, amendment.stake]
  return amendment.key ? [...head, amendment.key.publicKey, amendment.key.proof] : head
}

/** What the pool key signs. The network's id keeps a change from being replayed on another. */
export function changeMessage(networkId: Uint8Array, change: UnsignedChange): Uint8Array {
  return encodeCbor([networkId, ...toItems(change)])
}

/** `[signature, pool key, sequence, 0, ?(key, proof)]` or `[signature, pool key, sequence, 1, stake]`. */
export function changeItems(change: Omit<Change, 'kind' | 'poolId'>): ReturnType<typeof toItems> {
  return [change.signature, ...toItems(change)]
}

/** A change as a message. */
export function encodeChange(change: Change): Uint8Array {
  return frame('change', encodeCbor(changeItems(change)))
}

function readAmendment(cbor: CborReader): Amendment {
  if (fields[cbor.uint(fields.length - 1)] === 'stake') return { field: 'stake', stake: cbor.bigUint() }
  if (!cbor.hasMore()) return { field: 'key' }
  return {
    field: 'key',
    key: {
      publicKey: new Uint8Array(cbor.bytes(keyBytes)),
      proof: new Uint8Array(cbor.bytes(signatureBytes)),
    },
  }
}

/** Keys are copied, since the registry outlives the block that they came in. */
export function readChange(cbor: CborReader): Change {
  return cbor.array(() => {
    const signature = cbor.bytes(signatureBytes)
    const poolKey = new Uint8Array(cbor.bytes(keyBytes))
    const sequence = cbor.uint()
    const amendment = readAmendment(cbor)
    return { kind: 'change', poolId: poolIdOf(poolKey), poolKey, sequence, amendment, signature }
  })
}
