// A chain has few signers, and they take turns. Testing a guess at the key uses tables for both of its
// multiplications, where recovery must multiply a point that it has never seen, so it is about three
// times as fast. The answer is always the one that recovery would give.
import { secp256k1 } from '@noble/curves/secp256k1.js'
import { bytesToHex, bytesToNumberBE } from '@noble/curves/utils.js'
import { Recent } from '@quorate/engine-api/basics'

const { Point, Signature } = secp256k1
const { Fn } = Point
type CurvePoint = typeof Point.BASE

interface Key {
  readonly point: CurvePoint
  readonly bytes: Uint8Array
  recoveries: number
  hasTable: boolean
  /** The keys with tables that followed this one, latest first. */
  successors: Key[]
}

/** By then a key's recoveries have cost as much as its table will. */
const recoveriesBeforeTable = 40
/** A table takes about 1 MB. */
const maxTables = 24
const tableWindowBits = 8
const maxGuesses = 2

/** Recovers public keys, and learns those that keep coming. */
export class FamiliarKeys {
  readonly #seen = new Recent<string, Key>(4 * maxTables)
  /** A table belongs to a point object, so this copy leaves noble's own base point as it is. */
  readonly #base = Point.fromAffine(Point.BASE.toAffine())
  #tables = 0
  #last: Key | undefined

  recover(digest: Uint8Array, signature: Uint8Array, recovery: number): Uint8Array {
    const parsed = Signature.fromBytes(signature)
    const last = this.#last
    const key =
      this.#guess(last?.successors ?? [], digest, parsed, recovery) ??
      this.#learn(parsed.addRecoveryBit(recovery).recoverPublicKey(digest))
    if (last && key.hasTable)
      last.successors = [key, ...last.successors.filter((other) => other !== key)].slice(0, maxGuesses)
    this.#last = key
    return key.bytes
  }

  /** Q is the signer exactly if (h/s)G + (r/s)Q is the point R that `r` and the recovery id name. */
  #guess(
    keys: readonly Key[],
    digest: Uint8Array,
    { r, s }: { r: bigint; s: bigint },
    recovery: number,
  ): Key | undefined {
    if (keys.length === 0 || recovery > 1) return undefined
    const inverse = Fn.inv(s)
    const fixed = this.#base.multiplyUnsafe(Fn.create(bytesToNumberBE(digest) * inverse))
    return keys.find(({ point }) => {
      const { x, y } = fixed.add(point.multiplyUnsafe(Fn.create(r * inverse))).toAffine()
      return x === r && (y & 1n) === BigInt(recovery)
    })
  }

  #learn(point: CurvePoint): Key {
    const bytes = point.toBytes(false)
    const key = this.#seen.remember(bytesToHex(bytes), () => ({
      point,
      bytes,
      recoveries: 0,
      hasTable: false,
      successors: [],
    }))
    if (++key.recoveries === recoveriesBeforeTable && this.#tables < maxTables) {
      if (this.#tables++ === 0) this.#base.precompute(tableWindowBits)
      key.point.precompute(tableWindowBits)
      key.hasTable = true
    }
    return key
  }
}
