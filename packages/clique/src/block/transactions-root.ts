// Ethereum's transactions root: a Merkle Patricia trie from RLP(index) to each transaction. An engine's
// `decode` is synchronous and @ethereumjs/mpt is not, so the root is folded here and tested against it.
import { present } from '@quorate/engine-api/basics'
import type { Keccak } from '../crypto/backend.js'
import { emptyTrieRoot } from '../header/header.js'
import { join, listParts, stringParts } from '../header/rlp.js'

interface Leaf {
  /** The key in hex digits. No key is a prefix of another. */
  readonly path: string
  readonly value: Uint8Array
}

const nothing = Uint8Array.of(0x80)

function pathOf(index: number): string {
  if (index === 0) return '80'
  const hex = index.toString(16)
  const bytes = hex.length % 2 === 0 ? hex : `0${hex}`
  return index < 0x80 ? bytes : (0x80 + bytes.length / 2).toString(16) + bytes
}

/** The yellow paper's hex-prefix encoding. */
function compactPath(path: string, isLeaf: boolean): Uint8Array[] {
  const odd = path.length % 2
  const hex = `${(isLeaf ? 2 : 0) + odd}${odd ? '' : '0'}${path}`
  const bytes = new Uint8Array(hex.length / 2)
  for (let index = 0; index < bytes.length; index++)
    bytes[index] = Number.parseInt(hex.slice(2 * index, 2 * index + 2), 16)
  return stringParts(bytes)
}

/** How a parent names a node: by its hash, or by the node itself if that is shorter. */
function reference(keccak: Keccak, node: Uint8Array[]): Uint8Array[] {
  return node.reduce((total, part) => total + part.length, 0) < 32 ? node : stringParts(keccak(...node))
}

/** The node over some sorted leaves whose paths agree before `depth`. */
function encodeNode(keccak: Keccak, leaves: readonly Leaf[], depth: number): Uint8Array[] {
  const first = present(leaves[0])
  if (leaves.length === 1)
    return listParts([...compactPath(first.path.slice(depth), true), ...stringParts(first.value)])
  const last = present(leaves.at(-1))
  let shared = depth
  while (first.path[shared] === last.path[shared]) shared++
  if (shared > depth) {
    const branch = reference(keccak, encodeNode(keccak, leaves, shared))
    return listParts([...compactPath(first.path.slice(depth, shared), false), ...branch])
  }
  const children: Uint8Array[] = []
  let start = 0
  for (const digit of '0123456789abcdef') {
    let end = start
    while (leaves[end]?.path[depth] === digit) end++
    children.push(
      ...(end > start
        ? reference(keccak, encodeNode(keccak, leaves.slice(start, end), depth + 1))
        : [nothing]),
    )
    start = end
  }
  return listParts([join([...children, nothing])])
}

export function transactionsRoot(keccak: Keccak, transactions: readonly Uint8Array[]): Uint8Array {
  if (transactions.length === 0) return emptyTrieRoot
  const leaves = transactions.map((value, index) => ({ path: pathOf(index), value }))
  // Keys sort by index, but for index 0, whose key 0x80 follows those of 1 to 127.
  const sorted = [...leaves.slice(1, 0x80), ...leaves.slice(0, 1), ...leaves.slice(0x80)]
  return keccak(...encodeNode(keccak, sorted, 0))
}
