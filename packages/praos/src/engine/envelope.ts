// A stored snapshot: a version byte, the network's id, four length-prefixed parts, and a checksum.
import { concatBytes } from '@noble/hashes/utils.js'
import {
  accept,
  digestId,
  equalBytes,
  fromId,
  invalid,
  packList,
  toId,
  unpackList,
  type Verdict,
} from '@quorate/engine-api/basics'
import type { Network } from '../ledger/network.js'

type SnapshotParts = [block: Uint8Array, ledger: Uint8Array, overlay: Uint8Array, blobId: Uint8Array]

const version = 1
const hashBytes = 32

export function sealSnapshot(network: Network, parts: SnapshotParts): Uint8Array {
  const content = concatBytes(Uint8Array.of(version), network.id, packList(parts))
  return concatBytes(content, fromId(digestId(content)))
}

/** The checksum finds damage. It does not make a stranger's snapshot trustworthy. */
export function openSnapshot(network: Network, bytes: Uint8Array): Verdict<SnapshotParts> {
  if (bytes[0] !== version) {
    return invalid('unsupported-version', `expected a snapshot of version ${version}, got ${bytes[0]}`)
  }
  const content = bytes.subarray(0, -hashBytes)
  const [block, ledger, overlay, blobId] = unpackList(content.subarray(1 + hashBytes), 4) ?? []
  if (!block || !ledger || !overlay || !blobId || digestId(content) !== toId(bytes.subarray(-hashBytes))) {
    return invalid('bad-snapshot', 'the snapshot is damaged')
  }
  if (!equalBytes(content.subarray(1, 1 + hashBytes), network.id)) {
    return invalid('wrong-network', 'the snapshot was made under other settings')
  }
  return accept([block, ledger, overlay, blobId])
}
