import type { EdwardsPoint } from '@noble/curves/abstract/edwards.js'
import { ed25519 } from '@noble/curves/ed25519.js'
import { bytesToNumberLE } from '@noble/curves/utils.js'
import { sha512 } from '@noble/hashes/sha2.js'
import { equalBytes, type Id, Recent, toId } from '@quorate/engine-api/basics'
import type { Backend } from './backend.js'

const { Point } = ed25519
const tableWindowBits = 6
/** A key's table costs what it saves over this many checks, so a key that is seen once never pays for one. */
const checksBeforeTable = 12
/** The base point serves every check, so in time it earns a wider table than noble's own. */
const [baseWindowBits, checksBeforeBaseTable] = [8, 512]
const rememberedKeys = 48

/** The point that the bytes encode, if they encode one canonically. */
function decodePoint(bytes: Uint8Array): EdwardsPoint | undefined {
  try {
    return Point.fromBytes(bytes)
  } catch {
    return undefined
  }
}

/** Pure JavaScript. It cannot use noble's `verify`, which multiplies by the cofactor and so accepts more. */
export function portableBackend(): Backend {
  const keys = new Recent<Id, { readonly point: EdwardsPoint | undefined; checks: number }>(rememberedKeys)
  let base = Point.BASE
  let checks = 0
  return {
    crypto: 'portable',
    equationHolds(publicKey, message, signature) {
      const key = keys.remember(toId(publicKey), () => ({ point: decodePoint(publicKey), checks: 0 }))
      if (!key.point) return false
      if (++key.checks === checksBeforeTable) key.point.precompute(tableWindowBits)
      if (++checks === checksBeforeBaseTable)
        base = Point.fromAffine(base.toAffine()).precompute(baseWindowBits)
      const r = signature.subarray(0, 32)
      const s = bytesToNumberLE(signature.subarray(32))
      const k = bytesToNumberLE(sha512.create().update(r).update(publicKey).update(message).digest())
      const expected = base.multiplyUnsafe(s).subtract(key.point.multiplyUnsafe(Point.Fn.create(k)))
      return equalBytes(expected.toBytes(), r)
    },
    signingKey(seed) {
      const secret = Uint8Array.from(seed)
      return { publicKey: ed25519.getPublicKey(secret), sign: (message) => ed25519.sign(message, secret) }
    },
    async stretch(password, salt, { memoryKib, passes }) {
      const { argon2idAsync } = await import('@noble/hashes/argon2.js')
      return argon2idAsync(password, salt, { m: memoryKib, t: passes, p: 1, dkLen: 32 })
    },
  }
}
