import { concatBytes } from '@noble/hashes/utils.js'
import { type Check, Recent } from '@quorate/engine-api/basics'
import { type CryptoOptions, verifySignature } from '../crypto/ed25519.js'
import { scheme } from '../crypto/signatures.js'
import { u32 } from '../layout.js'

const rememberedChecks = 1024

function startsAt(whole: Uint8Array, offset: number, part: Uint8Array): boolean {
  for (let index = 0; index < part.length; index++) if (whole[offset + index] !== part[index]) return false
  return true
}

/**
 * Verifies one check at a time, since a randomized batch would accept what strict Ed25519 refuses. It
 * remembers recent successes, because each precommit comes twice: alone, then in the finality certificate.
 */
export function createVerifier(options: CryptoOptions): (check: Check) => boolean {
  // Signature, key and message, copied so that no block stays in memory for their sake.
  const verified = new Recent<number, Uint8Array>(rememberedChecks)
  return ({ scheme: named, keys, message, signature }) => {
    const [key] = keys
    if (named !== scheme || keys.length !== 1 || key?.length !== 32 || signature.length !== 64) return false
    const slot = u32.read(signature, 0) >>> 2
    const known = verified.get(slot)
    if (
      known?.length === 96 + message.length &&
      startsAt(known, 0, signature) &&
      startsAt(known, 64, key) &&
      startsAt(known, 96, message)
    ) {
      return true
    }
    if (!verifySignature(key, message, signature, options)) return false
    verified.set(slot, concatBytes(signature, key, message))
    return true
  }
}
