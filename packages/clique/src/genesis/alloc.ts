import { RLP } from '@ethereumjs/rlp'
import { keccak_256 } from '@noble/hashes/sha3.js'
import { toId } from '@quorate/engine-api/basics'
import { addressBytes } from '../header/extra-data.js'
import { emptyTrieRoot } from '../header/header.js'
import { join } from '../header/rlp.js'
import type { Section } from './section.js'

type Pair = readonly [key: Uint8Array, value: Uint8Array]

/** An account that exists from block 0. */
export interface Account {
  readonly address: Uint8Array
  readonly nonce: bigint
  readonly balance: bigint
  readonly code: Uint8Array
  /** Slots of 32 bytes, with values that have no leading zeros. */
  readonly storage: readonly Pair[]
}

function requireDistinct(section: Section, keys: readonly Uint8Array[]): void {
  const seen = new Set<string>()
  for (const key of keys.map(toId)) {
    if (seen.has(key)) throw section.fault(key, 'is given twice')
    seen.add(key)
  }
}

function readStorage(storage: Section): Pair[] {
  const slots = storage.keys.map((key): Pair => {
    const [slot, value] = [storage.hex(key, key), storage.bytes(key) ?? storage.missing(key)]
    if (slot.length > 32 || value.length > 32)
      throw storage.fault(key, 'expected a slot and a value of at most 32 bytes')
    const firstDigit = value.findIndex((byte) => byte !== 0)
    return [
      join([new Uint8Array(32 - slot.length), slot]),
      value.subarray(firstDigit < 0 ? value.length : firstDigit),
    ]
  })
  requireDistinct(
    storage,
    slots.map(([slot]) => slot),
  )
  return slots.filter(([, value]) => value.length > 0)
}

export function readAlloc(alloc: Section): Account[] {
  const accounts = alloc.keys.map((key) => {
    const address = alloc.hex(key, key)
    if (address.length !== addressBytes) throw alloc.fault(key, 'expected an address of 40 hex digits')
    const account = alloc.section(key) ?? alloc.missing(key)
    const storage = account.section('storage')
    return {
      address,
      nonce: account.quantity('nonce') ?? 0n,
      balance: account.quantity('balance', 256) ?? 0n,
      code: account.bytes('code') ?? new Uint8Array(),
      storage: storage ? readStorage(storage) : [],
    }
  })
  requireDistinct(
    alloc,
    accounts.map(({ address }) => address),
  )
  return accounts
}

async function secureRoot(pairs: readonly Pair[]): Promise<Uint8Array> {
  if (pairs.length === 0) return emptyTrieRoot
  const { MerklePatriciaTrie } = await import('@ethereumjs/mpt')
  const trie = new MerklePatriciaTrie({ useKeyHashing: true })
  for (const [key, value] of pairs) await trie.put(key, value)
  return trie.root()
}

/** Empty accounts are kept, as in geth's genesis. */
export async function stateRootOf(accounts: readonly Account[]): Promise<Uint8Array> {
  const pairs: Pair[] = []
  for (const { address, nonce, balance, code, storage } of accounts) {
    const storageRoot = await secureRoot(storage.map(([slot, value]) => [slot, RLP.encode(value)]))
    pairs.push([address, RLP.encode([nonce, balance, storageRoot, keccak_256(code)])])
  }
  return secureRoot(pairs)
}
