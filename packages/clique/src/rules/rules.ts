import { type Crypto, type Id, toId, unwrap, type Verdict } from '@quorate/engine-api/basics'
import { loadBackend } from '../crypto/backend.js'
import { encodeHeader, type HeaderFields, parseHeader } from '../header/header.js'
import { createSealer, decodeHeader, type SealedHeader, type SecretKey, sealHash } from '../header/seal.js'
import { type CliqueConfig, type CliqueOptions, resolveConfig } from './config.js'
import { checkNotFuture, checkVanityAndSeal } from './format.js'
import { type GenesisOptions, genesisFields, nextFields, type SealOptions } from './sealing.js'
import type { Snapshot } from './snapshot.js'
import { applyHeader, startAt } from './verify.js'

/** The rules of one Clique network, on RLP headers. It keeps no state, so any snapshot can be a parent. */
export interface CliqueRules {
  readonly config: CliqueConfig
  /** The back end in use. */
  readonly crypto: Crypto
  /** The snapshot of a new chain with no accounts. */
  genesis(options: GenesisOptions): Snapshot
  /** The snapshot of an existing genesis header, or of a checkpoint that you trust. */
  start(header: Uint8Array): Verdict<Snapshot>
  /** Every rule, in geth's order. Given `nowMs`, a header from the future is refused as `early`. */
  verify(parent: Snapshot, header: Uint8Array, nowMs?: number): Verdict<Snapshot>
  /** Seals the next block, whose RLP is the result's `header.bytes`. Throws if the rules would refuse it. */
  seal(parent: Snapshot, key: SecretKey, options?: SealOptions): Snapshot
  /** A header's fields, hash and sealer, with no rule checked. */
  decode(header: Uint8Array): Verdict<SealedHeader>
  /** The hash that a header's seal signs. */
  sealHash(header: Uint8Array): Id
  /** Signs exactly these fields, valid or not, into the last 65 bytes of `extraData`. */
  sign(fields: HeaderFields, key: SecretKey): Uint8Array
  addressOf(key: SecretKey): Id
}

/** Loads a back end, the fast one unless told otherwise, and gives the rules. */
export async function loadRules(options: CliqueOptions & { readonly crypto?: Crypto }): Promise<CliqueRules> {
  const { crypto, ...rest } = options
  const config = resolveConfig(rest)
  const backend = await loadBackend(crypto)
  const requireSealRoom = ({ extraData }: HeaderFields): void => {
    const refusal = checkVanityAndSeal(extraData)
    if (refusal) unwrap(refusal)
  }
  const start = (bytes: Uint8Array): Verdict<Snapshot> => {
    const header = decodeHeader(backend, bytes)
    return header.ok ? startAt(config, header.value) : header
  }
  return {
    config,
    crypto: backend.name,
    start,
    genesis: (genesis) => unwrap(start(encodeHeader(genesisFields(config, genesis)))),
    verify(parent, bytes, nowMs) {
      const header = decodeHeader(backend, bytes)
      if (!header.ok) return header
      const future = nowMs === undefined ? undefined : checkNotFuture(header.value.fields, nowMs)
      return future ?? applyHeader(config, parent, header.value)
    },
    seal(parent, key, choices = {}) {
      const { address, seal } = createSealer(backend, key)
      const bytes = seal(nextFields(config, parent, address, choices))
      const header = {
        bytes,
        fields: unwrap(parseHeader(bytes)),
        hash: toId(backend.keccak(bytes)),
        sealer: address,
      }
      return unwrap(applyHeader(config, parent, header))
    },
    decode: (bytes) => decodeHeader(backend, bytes),
    sealHash(bytes) {
      requireSealRoom(unwrap(parseHeader(bytes)))
      return toId(sealHash(backend, bytes))
    },
    sign(fields, key) {
      requireSealRoom(fields)
      return createSealer(backend, key).seal(fields)
    },
    addressOf: (key) => createSealer(backend, key).address,
  }
}
