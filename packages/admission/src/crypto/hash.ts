import { blake2s } from '@noble/hashes/blake2.js'
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { type Id, toId } from '@quorate/engine-api/basics'
import { u64, writeAll } from '../layout.js'

/** BLAKE2s-256 of the joined parts, under one domain. */
export type DomainHash = (...parts: readonly Uint8Array[]) => Uint8Array

const digestBytes = 32
let slab = new Uint8Array()
let slabUsed = 0

/** Digests share buffers, since giving each its own costs more than computing it. */
function nextDigest(): Uint8Array {
  if (slabUsed === slab.length) {
    slab = new Uint8Array(64 * digestBytes)
    slabUsed = 0
  }
  slabUsed += digestBytes
  return slab.subarray(slabUsed - digestBytes, slabUsed)
}

function domainHash(namespace: string, name: string): DomainHash {
  const domain = utf8ToBytes(`${namespace}.${name}`)
  const prefix = concatBytes(utf8ToBytes(`${namespace}.v1.`), writeAll(u64, [BigInt(domain.length)]), domain)
  const start = blake2s.create().update(prefix)
  // Setting up a hasher costs more than hashing a vote, so each domain resets one of its own.
  const hasher = blake2s.create()
  return (...parts) => {
    start._cloneInto(hasher)
    for (const part of parts) hasher.update(part)
    const digest = nextDigest()
    hasher.digestInto(digest)
    return digest
  }
}

/** A domain of AstroLune's, for the formats that we share with it. */
export function astroluneHash(name: string): DomainHash {
  return domainHash('astrolune', name)
}

/** A domain of our own. Nothing signed under it means anything to AstroLune. */
export function quorateHash(name: string): DomainHash {
  return domainHash('quorate', name)
}

/** A validator's id: the BLAKE2s-256 digest of its public key, under no domain. */
export function validatorId(publicKey: Uint8Array): Id {
  return toId(blake2s(publicKey))
}
