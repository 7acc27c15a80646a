import { RLP } from '@ethereumjs/rlp'
import type { Entry } from '@quorate/engine-api'
import {
  accept,
  equalBytes,
  fromId,
  type Id,
  invalid,
  toId,
  unwrap,
  type Verdict,
} from '@quorate/engine-api/basics'
import { noPayload } from '../block/block.js'
import type { Backend } from '../crypto/backend.js'
import { addressBytes, ascending } from '../header/extra-data.js'
import { readInteger } from '../header/rlp.js'
import { decodeHeader } from '../header/seal.js'
import { lastSealedOf, recentsOf, type Snapshot } from '../rules/snapshot.js'
import { targetsOf, type Votes, votesOn, withVote } from '../rules/votes.js'
import { type CliqueTypes, toEntry } from './types.js'

const version = 1

/** RLP: version, header, total difficulty, blocks since turn, signers, start of recents, recents, votes. */
export function storeSnapshot(snapshot: Snapshot): Uint8Array {
  const { header, totalDifficulty, blocksSinceTurn, signers, recentsFrom, votes } = snapshot
  return RLP.encode([
    version,
    header.bytes,
    totalDifficulty,
    blocksSinceTurn,
    signers.map(fromId),
    recentsFrom,
    recentsOf(snapshot).map(([block, sealer]) => [block, fromId(sealer)]),
    targetsOf(votes).map((target) => [
      fromId(target),
      votesOn(votes, target).map(({ block, signer }) => [block, fromId(signer)]),
    ]),
  ])
}

function bytesOf(item: unknown): Uint8Array {
  if (!(item instanceof Uint8Array)) throw new Error('expected a byte string')
  return item
}

function listOf(item: unknown): unknown[] {
  if (!Array.isArray(item)) throw new Error('expected a list')
  return item
}

function integerOf(item: unknown): bigint {
  const bytes = bytesOf(item)
  if (bytes.length > 40) throw new Error('an integer is too long')
  return readInteger(bytes, { start: 0, end: bytes.length })
}

function addressOf(item: unknown): Id {
  if (bytesOf(item).length !== addressBytes) throw new Error('expected an address')
  return toId(bytesOf(item))
}

function sealedBlocks(item: unknown): [block: number, sealer: Id][] {
  return listOf(item)
    .map(listOf)
    .map(([block, sealer]) => [Number(integerOf(block)), addressOf(sealer)])
}

function readSnapshot(backend: Backend, bytes: Uint8Array): Snapshot {
  const [format, header, total, sinceTurn, signers, recentsFrom, recents, tallies] = listOf(RLP.decode(bytes))
  if (integerOf(format) !== BigInt(version))
    throw new Error(`expected version ${version}, got ${integerOf(format)}`)
  let votes: Votes
  for (const [target, voters] of listOf(tallies).map(listOf)) {
    for (const [block, signer] of sealedBlocks(voters))
      votes = withVote(votes, addressOf(target), signer, block)
  }
  const snapshot = {
    header: unwrap(decodeHeader(backend, bytesOf(header))),
    totalDifficulty: integerOf(total),
    signers: ascending(listOf(signers).map(addressOf)),
    lastSealed: lastSealedOf(sealedBlocks(recents)),
    recentsFrom: Number(integerOf(recentsFrom)),
    votes,
    blocksSinceTurn: Number(integerOf(sinceTurn)),
  }
  if (!equalBytes(storeSnapshot(snapshot), bytes)) throw new Error('it is not in its one encoding')
  return snapshot
}

/** Reads `storeSnapshot`. The payload is not stored. */
export function restoreEntry(backend: Backend, bytes: Uint8Array): Verdict<Entry<CliqueTypes>> {
  try {
    const snapshot = readSnapshot(backend, bytes)
    return accept(toEntry({ header: snapshot.header, payload: noPayload }, snapshot))
  } catch (error) {
    return invalid('malformed-snapshot', `not a Clique snapshot: ${(error as Error).message}`)
  }
}
