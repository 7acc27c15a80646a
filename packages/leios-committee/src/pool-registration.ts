// `pool_registration_cert` of the ledger's dijkstra.cddl.
import { unwrap, type Verdict } from '@quorate/engine-api/basics'
import { keyBytes, signatureBytes } from '@quorate/praos/bls'
import { type CborReader, decodeCbor, encodeCbor, tagged } from '@quorate/praos/cbor'
import type { Fraction } from '@quorate/praos/exact'
import type { BlsKey } from './keys.js'
import { maxUint16, rationalTag, readUnitInterval } from './parameters.js'
import { hashBytes } from './profile.js'

/** Where a pool can be reached. Addresses are the bytes as they are on the wire. */
export type Relay =
  | {
      readonly kind: 'address'
      readonly port: number | null
      readonly ipv4: Uint8Array | null
      readonly ipv6: Uint8Array | null
    }
  | { readonly kind: 'host'; readonly port: number | null; readonly dnsName: string }
  | { readonly kind: 'service'; readonly dnsName: string }

/** The ledger's `pool_params`. */
export interface PoolParams {
  /** The pool id. */
  readonly operator: Uint8Array
  readonly vrfKeyHash: Uint8Array
  /** Null and absent both mean no key, and each is written back as it was read. The proof is unchecked. */
  readonly blsKey?: BlsKey | null
  readonly pledge: bigint
  readonly cost: bigint
  readonly margin: Fraction
  readonly rewardAccount: Uint8Array
  readonly owners: readonly Uint8Array[]
  readonly relays: readonly Relay[]
  readonly metadata: { readonly url: string; readonly hash: Uint8Array } | null
}

const registrationKind = 3
const setTag = 258
const keyHashBytes = 28
const maxTextBytes = 128
/** The CDDL leaves some lengths open. Nothing on the chain is longer than a transaction of this size. */
const maxLength = 65_536

function readRelay(cbor: CborReader): Relay {
  const port = (): number | null => cbor.nullable(() => cbor.uint(maxUint16))
  const address = (length: number): Uint8Array | null => cbor.nullable(() => cbor.bytes(length))
  return cbor.array(() => {
    const kind = cbor.uint(2)
    if (kind === 0) return { kind: 'address', port: port(), ipv4: address(4), ipv6: address(16) }
    if (kind === 1) return { kind: 'host', port: port(), dnsName: cbor.text(maxTextBytes) }
    return { kind: 'service', dnsName: cbor.text(maxTextBytes) }
  })
}

function relayItem(relay: Relay): unknown {
  if (relay.kind === 'address') return [0, relay.port, relay.ipv4, relay.ipv6]
  return relay.kind === 'host' ? [1, relay.port, relay.dnsName] : [2, relay.dnsName]
}

function readBlsKey(cbor: CborReader): BlsKey {
  return cbor.array(() => ({ publicKey: cbor.bytes(keyBytes), proof: cbor.bytes(signatureBytes) }))
}

function readOwners(cbor: CborReader): Uint8Array[] {
  if (cbor.peek() === 'tag') cbor.tag(setTag)
  const seen = new Set<string>()
  return cbor.list(maxLength, () => {
    const owner = cbor.bytes(keyHashBytes)
    if (seen.has(owner.join())) cbor.fail('each owner only once')
    seen.add(owner.join())
    return owner
  })
}

function readRegistration(cbor: CborReader): PoolParams {
  return cbor.array(() => {
    if (cbor.uint() !== registrationKind) cbor.fail('3, the kind of a pool registration,')
    return {
      operator: cbor.bytes(keyHashBytes),
      vrfKeyHash: cbor.bytes(hashBytes),
      // The pledge comes next when the key is absent.
      ...(cbor.peek() !== 'uint' && { blsKey: cbor.nullable(() => readBlsKey(cbor)) }),
      pledge: cbor.bigUint(),
      cost: cbor.bigUint(),
      margin: readUnitInterval(cbor),
      rewardAccount: cbor.bytes(1 + keyHashBytes),
      owners: readOwners(cbor),
      relays: cbor.list(maxLength, () => readRelay(cbor)),
      metadata: cbor.nullable(() =>
        cbor.array(() => ({ url: cbor.text(maxTextBytes), hash: cbor.bytesUpTo(maxLength) })),
      ),
    }
  })
}

/** Reads a pool registration certificate, `[3, pool_params]`, or refuses it as `malformed-registration`. */
export function decodePoolRegistration(bytes: Uint8Array): Verdict<PoolParams> {
  return decodeCbor(bytes, 'malformed-registration', readRegistration, { lenient: true })
}

/** The CBOR of a pool registration certificate. Throws `malformed-registration` if a field is out of shape. */
export function encodePoolRegistration(params: PoolParams): Uint8Array {
  const { blsKey, margin, metadata } = params
  const bytes = encodeCbor([
    registrationKind,
    params.operator,
    params.vrfKeyHash,
    ...(blsKey === undefined ? [] : [blsKey && [blsKey.publicKey, blsKey.proof]]),
    params.pledge,
    params.cost,
    tagged(rationalTag, [margin.numerator, margin.denominator]),
    params.rewardAccount,
    tagged(setTag, params.owners),
    params.relays.map(relayItem),
    metadata && [metadata.url, metadata.hash],
  ])
  unwrap(decodePoolRegistration(bytes))
  return bytes
}
