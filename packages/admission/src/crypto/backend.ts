/** An Ed25519 key that signs and never shows its seed. */
export interface SigningKey {
  readonly publicKey: Uint8Array
  sign(message: Uint8Array): Uint8Array
}

/** The cost of Argon2id, version 19, with one lane. */
interface StretchCost {
  readonly memoryKib: number
  readonly passes: number
}

/** Arithmetic alone. Every rule about what is accepted is in `ed25519.ts`. */
export interface Backend {
  readonly crypto: 'fast' | 'portable'
  /** Whether the key is a point A and [S]B - [k]A encodes to R's bytes, with no cofactor. */
  equationHolds(publicKey: Uint8Array, message: Uint8Array, signature: Uint8Array): boolean
  signingKey(seed: Uint8Array): SigningKey
  /** A 32-byte key from a password. */
  stretch(password: Uint8Array, salt: Uint8Array, cost: StretchCost): Promise<Uint8Array>
}
