import type { Id } from '@quorate/engine-api/basics'
import { type CliqueConfig, isCheckpoint } from './config.js'
import { isSigner, recentsOf, type Snapshot } from './snapshot.js'
import { countVotes, targetsOf, votesOn } from './votes.js'

/** The result of geth's `clique_getSnapshot`. */
export interface SnapshotJson {
  readonly number: number
  readonly hash: Id
  readonly signers: Readonly<Record<Id, object>>
  readonly recents: Readonly<Record<number, Id>>
  /** Null on a checkpoint, as in geth. */
  readonly votes: readonly { signer: Id; block: number; address: Id; authorize: boolean }[] | null
  readonly tally: Readonly<Record<Id, { authorize: boolean; votes: number }>>
}

/** A snapshot as geth's `clique_getSnapshot` shows it. */
export function snapshotToJson(config: CliqueConfig, snapshot: Snapshot): SnapshotJson {
  const { hash, fields } = snapshot.header
  const targets = targetsOf(snapshot.votes).map((address) => ({
    address,
    authorize: !isSigner(snapshot, address),
  }))
  const votes = targets
    .flatMap((target) => votesOn(snapshot.votes, target.address).map((vote) => ({ ...vote, ...target })))
    .sort((left, right) => left.block - right.block)
  return {
    number: fields.number,
    hash,
    signers: Object.fromEntries(snapshot.signers.map((signer) => [signer, {}])),
    recents: Object.fromEntries(recentsOf(snapshot)),
    votes: votes.length === 0 && isCheckpoint(config, fields.number) ? null : votes,
    tally: Object.fromEntries(
      targets.map(({ address, authorize }) => [
        address,
        { authorize, votes: countVotes(snapshot.votes, address) },
      ]),
    ),
  }
}
