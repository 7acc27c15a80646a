import { generateKeyPairFromSeed } from '@libp2p/crypto/keys'
import type { PrivateKey } from '@libp2p/interface'

/** A node's libp2p identity, from the hex in its peer key file. Its peer id is `publicKey.toString()`. */
export function peerKeyFrom(secret: string): Promise<PrivateKey> {
  return generateKeyPairFromSeed('Ed25519', Buffer.from(secret.trim(), 'hex'))
}
