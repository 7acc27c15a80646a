import { type Id, present } from '@quorate/engine-api/basics'
import { ascending, listedSigners } from '../header/extra-data.js'
import type { SealedHeader } from '../header/seal.js'
import { type AddressMap, entriesOf, lookUp, withEntry } from './address-map.js'
import { type CliqueConfig, isCheckpoint } from './config.js'
import { inTurnDifficulty, outOfTurnDifficulty } from './format.js'
import { countVotes, type Votes, withoutVotesBy, withVote } from './votes.js'

/** The state of a chain after one header. It is never changed, so each fork has its own. */
export interface Snapshot {
  readonly header: SealedHeader
  /** Counted from the genesis or trusted checkpoint, which it includes. */
  readonly totalDifficulty: bigint
  /** In ascending order. The array is the parent's own unless this header changed the set. */
  readonly signers: readonly Id[]
  /** The last block that each address sealed. Only those from `recentsFrom` on count. */
  readonly lastSealed: AddressMap<number>
  readonly recentsFrom: number
  readonly votes: Votes
  /** How many blocks ago this header's sealer was in turn, for EIP-3436. */
  readonly blocksSinceTurn: number
}

/** The spec's `SIGNER_LIMIT`: the votes that pass a proposal, and the blocks of which a signer may seal one. */
export function signerLimit(signers: readonly Id[]): number {
  return (signers.length >>> 1) + 1
}

/** Where `address` is in the ascending list, or where it would go. */
function rankOf(signers: readonly Id[], address: Id): number {
  let low = 0
  for (let high = signers.length; low < high; ) {
    const middle = (low + high) >>> 1
    if (present(signers[middle]) < address) low = middle + 1
    else high = middle
  }
  return low
}

export function isSigner({ signers }: Snapshot, address: Id): boolean {
  return signers[rankOf(signers, address)] === address
}

/** Whose turn the next block is. Nobody's, if the last signer was voted out. */
export function nextInTurn({ signers, header }: Snapshot): Id | undefined {
  return signers[(header.fields.number + 1) % signers.length]
}

/** The difficulty of the next block if `sealer` seals it. */
export function nextDifficulty(parent: Snapshot, sealer: Id): bigint {
  return nextInTurn(parent) === sealer ? inTurnDifficulty : outOfTurnDifficulty
}

/** The block by `address` that bars it from sealing the next one, if there is one. */
export function barringBlock({ lastSealed, signers, header }: Snapshot, address: Id): number | undefined {
  const sealed = lookUp(lastSealed, address)
  // Departure: geth subtracts unsigned here, and so takes a repeat sealer in the first few blocks,
  // although it then refuses every child of that header. We refuse the header itself.
  return sealed !== undefined && sealed > header.fields.number + 1 - signerLimit(signers) ? sealed : undefined
}

/** Whether `address` may seal the next block. */
export function maySeal(parent: Snapshot, address: Id): boolean {
  return isSigner(parent, address) && barringBlock(parent, address) === undefined
}

/** The window of recent blocks with their sealers, oldest first. */
export function recentsOf({ lastSealed, recentsFrom }: Snapshot): [block: number, sealer: Id][] {
  return entriesOf(lastSealed)
    .filter(({ value }) => value >= recentsFrom)
    .map(({ address, value }): [number, Id] => [value, address])
    .sort(([left], [right]) => left - right)
}

export function lastSealedOf(recents: readonly (readonly [block: number, sealer: Id])[]): AddressMap<number> {
  return recents.reduce<AddressMap<number>>(
    (map, [block, sealer]) => withEntry(map, sealer, block),
    undefined,
  )
}

/** Takes a checkpoint's signers on trust. Order and repeats do not matter, and nobody counts as recent. */
export function trustedSnapshot(header: SealedHeader): Snapshot {
  const { extraData, difficulty, number } = header.fields
  return {
    header,
    totalDifficulty: difficulty,
    signers: ascending(listedSigners(extraData)),
    lastSealed: undefined,
    recentsFrom: number + 1,
    votes: undefined,
    blocksSinceTurn: 0,
  }
}

/** The snapshot after a header that has passed every rule. */
export function advance(config: CliqueConfig, parent: Snapshot, header: SealedHeader, sealer: Id): Snapshot {
  const { number, miner: target, nonce, difficulty } = header.fields
  let { signers } = parent
  const blocksSinceTurn = (number + signers.length - rankOf(signers, sealer)) % signers.length
  let recentsFrom = Math.max(parent.recentsFrom, number + 1 - signerLimit(signers))

  // A vote that would change nothing is void, but still withdraws the sealer's earlier one. The zero
  // address is not special: a header with no vote is a vote to drop it.
  const rank = rankOf(signers, target)
  const seated = signers[rank] === target
  const counts = (nonce[0] !== 0) !== seated
  let votes = withVote(
    isCheckpoint(config, number) ? undefined : parent.votes,
    target,
    sealer,
    counts ? number : undefined,
  )

  // No cascading: only this header's target can change, however many votes another has.
  if (countVotes(votes, target) >= signerLimit(signers)) {
    signers = seated ? signers.toSpliced(rank, 1) : signers.toSpliced(rank, 0, target)
    votes = withEntry(seated ? withoutVotesBy(votes, target) : votes, target, undefined)
    recentsFrom = Math.max(recentsFrom, number + 1 - signerLimit(signers))
  }
  // Former signers are forgotten whenever the set changes, so the map never outgrows it by much.
  const earlier = signers === parent.signers ? parent.lastSealed : lastSealedOf(recentsOf(parent))
  return {
    header,
    totalDifficulty: parent.totalDifficulty + difficulty,
    signers,
    lastSealed: withEntry(earlier, sealer, number),
    recentsFrom,
    votes,
    blocksSinceTurn,
  }
}
