import { hexToBytes } from '@noble/hashes/utils.js'
import type { Header } from '@quorate/engine-api'
import {
  type Crypto,
  deriveSeed,
  equalBytes,
  oncePer,
  QuorateError,
  Recent,
  toId,
} from '@quorate/engine-api/basics'
import { hexDigits } from '@quorate/engine-api/settings'
import * as v from 'valibot'
import { type Bls, deriveSecretKey, type Signer } from '../bls/index.js'
import type { Epoch } from '../ledger/epoch.js'
import { type Network, tags } from '../ledger/network.js'
import type { Ledger } from '../ledger/state.js'
import type { PoolId, RegisteredKey } from '../stake/index.js'
import { type Body, encodeBlock } from '../wire/block.js'
import { type Amendment, type Change, changeMessage, poolIdOf } from '../wire/change.js'

/** A pool's one secret. Its pool key and every voting key derive from it, so a restart loses none. */
export interface PoolKeys {
  readonly version: 1
  /** 32 bytes of hex. */
  readonly seed: string
  /** True if the seed is no secret, as in a simulation. Signing then need not take constant time. */
  readonly publicSeed?: boolean
}

const poolKeys = v.strictObject({
  version: v.literal(1),
  seed: hexDigits(32),
  publicSeed: v.optional(v.boolean()),
})

/** The signer of the pool key, or of the voting key made by change number `sequence`, 0 for genesis. */
export function deriveSigner(bls: Bls, keys: PoolKeys, role: 'pool' | { sequence: number }): Signer {
  const parsed = v.safeParse(poolKeys, keys)
  if (!parsed.success) {
    throw new QuorateError('bad-keys', 'expected pool keys: { "version": 1, "seed": <32 bytes of hex> }')
  }
  const { seed, publicSeed } = parsed.output
  const label = role === 'pool' ? 'praos pool key' : `praos voting key ${role.sequence}`
  return bls.signer(deriveSecretKey(deriveSeed(hexToBytes(seed), label)), { publicSeed })
}

const poolKeysSeen = new WeakMap<
  PoolKeys,
  PoolKeys & { readonly crypto: Crypto; readonly poolKey: Uint8Array }
>()

/** A pool's public key. It is remembered, since deriving it in constant time is slow. */
export function poolKeyOf(bls: Bls, keys: PoolKeys): Uint8Array {
  const seen = poolKeysSeen.get(keys)
  if (seen && seen.seed === keys.seed && seen.crypto === bls.crypto) return seen.poolKey
  const poolKey = deriveSigner(bls, keys, 'pool').publicKey
  poolKeysSeen.set(keys, { ...keys, crypto: bls.crypto, poolKey })
  return poolKey
}

/** A signer's public key with its proof of possession. */
export function proveKey(signer: Signer, possessionTag: string): RegisteredKey {
  return { publicKey: signer.publicKey, proof: signer.sign(possessionTag, signer.publicKey) }
}

interface Draw {
  readonly proof: Uint8Array
  readonly wonSlots: readonly number[]
}

/** A pool's keys at work on one network. It signs whatever it is asked to; duties are the replica's job. */
export class Member {
  readonly poolId: PoolId
  readonly #network: Network
  readonly #keys: PoolKeys
  readonly #signer: Signer
  readonly #draws = oncePer((_epoch: Epoch) => new Recent<number, Draw>(2))
  readonly #votingKeys = new Recent<string, { signer?: Signer }>(4)

  constructor(network: Network, keys: PoolKeys) {
    this.#network = network
    this.#keys = keys
    this.#signer = deriveSigner(network.bls, keys, 'pool')
    this.poolId = poolIdOf(poolKeyOf(network.bls, keys))
  }

  /** The signer of the voting key that an epoch lists for this pool, if it has one and made it. */
  signerIn(epoch: Epoch): Signer | undefined {
    const { key, sequences } = epoch.pools.get(this.poolId) ?? {}
    if (!key || !sequences) return undefined
    return this.#votingKeys.remember(toId(key.publicKey), () => {
      // A renewal takes a sequence number and keeps the key, so the key may be older than the last change.
      for (let sequence = sequences.key; sequence >= 0; sequence--) {
        const signer = deriveSigner(this.#network.bls, this.#keys, { sequence })
        if (equalBytes(signer.publicKey, key.publicKey)) return { signer }
      }
      return {}
    }).signer
  }

  /** The voting key that change number `sequence` registers when it rotates. */
  votingKey(sequence: number): RegisteredKey {
    return proveKey(deriveSigner(this.#network.bls, this.#keys, { sequence }), this.#network.possessionTag)
  }

  signChange(sequence: number, amendment: Amendment): Change {
    const change = { poolKey: this.#signer.publicKey, sequence, amendment }
    const signature = this.#signer.sign(tags.change, changeMessage(this.#network.id, change))
    return { ...change, kind: 'change', poolId: this.poolId, signature }
  }

  /** Whether this pool leads a slot on the chain that ends in `ledger`. */
  leads(ledger: Ledger, slot: number): boolean {
    const { epoch } = this.#network.tick(ledger, slot)
    return slot > ledger.slot && this.#hasStake(epoch) && this.#draw(epoch, slot).wonSlots.includes(slot)
  }

  /** The first slot from `slot` that this pool leads, or that it cannot judge without a further draw. */
  nextChance(ledger: Ledger, slot: number): number {
    const { epoch } = this.#network.tick(ledger, slot)
    if (!this.#hasStake(epoch)) return epoch.firstSlot + this.#network.settings.epochSlots
    const won = this.#draw(epoch, slot).wonSlots.find((candidate) => candidate >= slot)
    return won ?? this.#network.lottery.span(epoch, slot).end
  }

  /** A signed block, as a message. It is valid only in a slot that this pool leads. */
  forge(parent: { header: Header; state: Ledger }, slot: number, body: Body<Uint8Array>): Uint8Array {
    const { proof } = this.#draw(this.#network.tick(parent.state, slot).epoch, slot)
    const place = { parent: parent.header.id, height: parent.header.height + 1n, slot }
    return encodeBlock({ ...body, ...place, issuer: this.poolId, leaderProof: proof }, (contentHash) =>
      this.#signer.sign(tags.block, contentHash),
    )
  }

  #hasStake(epoch: Epoch): boolean {
    return (epoch.pools.get(this.poolId)?.stake ?? 0n) > 0n
  }

  #draw(epoch: Epoch, slot: number): Draw {
    const { lottery } = this.#network
    const { first, end } = lottery.span(epoch, slot)
    return this.#draws(epoch).remember(first, () => {
      const proof = this.#signer.sign(tags.draw, lottery.message(epoch, slot))
      const slots = Array.from({ length: end - first }, (_item, offset) => first + offset)
      return { proof, wonSlots: slots.filter((each) => lottery.wins(epoch, this.poolId, each, proof)) }
    })
  }
}
