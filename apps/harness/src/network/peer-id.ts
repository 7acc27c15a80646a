import { createPrivateKey, createPublicKey } from 'node:crypto'
import { base58 } from '@scure/base'

/** What comes before the seed in PKCS #8 (RFC 8410, section 7). */
const privateKeyPrefix = '302e020100300506032b657004220420'
/** An identity multihash of 36 bytes, which are a protobuf of the key type Ed25519 and 32 bytes of key. */
const peerIdPrefix = Buffer.from('002408011220', 'hex')

/** The libp2p peer id of the hex in a peer key file. Loading libp2p for it would double the time of `init`. */
export function peerIdOf(secret: string): string {
  const key = Buffer.from(privateKeyPrefix + secret.trim(), 'hex')
  const privateKey = createPrivateKey({ key, format: 'der', type: 'pkcs8' })
  const publicKey = createPublicKey(privateKey).export({ format: 'der', type: 'spki' }).subarray(-32)
  return base58.encode(Buffer.concat([peerIdPrefix, publicKey]))
}
