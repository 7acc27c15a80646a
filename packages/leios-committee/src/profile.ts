// The Cardano Blueprint page and the running nodes disagree on three points. A network follows one or the
// other throughout.
import { QuorateError } from '@quorate/engine-api/basics'
import { possessionTag, signatureTag } from '@quorate/praos/bls'

/** `cardano` is what the nodes do, and the default. `blueprint` is the Blueprint page to the letter. */
export type Profile = 'cardano' | 'blueprint'

/** Every profile, the default first. */
export const profileNames = ['cardano', 'blueprint'] as const

interface Rules {
  readonly proofTag: string
  /** What precedes the header hash in the bytes that a vote signs. */
  readonly votePrefix: readonly number[]
  /** Those bytes, in words. */
  readonly signs: string
  readonly allowsPadding: boolean
  readonly other: Profile
}

const rules: Readonly<Record<Profile, Rules>> = {
  // Departs from the Blueprint page on all three points: testnet keys and certificates verify only so.
  cardano: {
    proofTag: possessionTag,
    votePrefix: [0x58, 0x20],
    signs: 'the hash as a CBOR byte string',
    allowsPadding: true,
    other: 'blueprint',
  },
  blueprint: {
    proofTag: signatureTag,
    votePrefix: [],
    signs: 'the bare hash',
    allowsPadding: false,
    other: 'cardano',
  },
}

/** The length of a Blake2b-256 digest, such as a header hash. */
export const hashBytes = 32

export function rulesOf(profile: Profile = 'cardano'): Rules {
  if (Object.hasOwn(rules, profile)) return rules[profile]
  throw new QuorateError(
    'bad-profile',
    `profile: expected ${profileNames.join(' or ')}, got ${String(profile)}`,
  )
}

/** The bytes that every vote for an announcing ranking block signs. */
export function voteMessage(announcingRbHash: Uint8Array, profile?: Profile): Uint8Array {
  if (announcingRbHash.length !== hashBytes) {
    throw new QuorateError('bad-hash', `announcingRbHash: expected 32 bytes, got ${announcingRbHash.length}`)
  }
  const { votePrefix } = rulesOf(profile)
  const message = new Uint8Array(votePrefix.length + hashBytes)
  message.set(votePrefix)
  message.set(announcingRbHash, votePrefix.length)
  return message
}
