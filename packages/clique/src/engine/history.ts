import type { Chain } from '@quorate/engine-api'
import { type Id, present, QuorateError, Recent, unwrap } from '@quorate/engine-api/basics'
import { type CliqueBlock, decodeBlock, headerOf } from '../block/block.js'
import { type HeaderFields, parseHeader, zeroAddress } from '../header/header.js'
import { decodeHeader, type SealedHeader } from '../header/seal.js'
import { checkpointBefore, isCheckpoint } from '../rules/config.js'
import {
  advance,
  isSigner,
  lastSealedOf,
  type Snapshot,
  signerLimit,
  trustedSnapshot,
} from '../rules/snapshot.js'
import { countVotes } from '../rules/votes.js'
import type { CliqueTypes, Network } from './types.js'

type View = Chain<CliqueTypes>

/** A block with its length on the wire. */
export interface FoundBlock extends CliqueBlock {
  readonly size?: number
}

/** Replays leave a snapshot behind this often, so that the next one in the epoch is short. */
const waypointBlocks = 256
/** A query holds up the node, so its work is bounded. The unit is the reading of one small block. */
const maxReplayWork = 65_536
const workPerRecovery = 16
const bytesPerWork = 4096

/** A header with no vote is a vote to drop the zero address, which matters only if that is in play. */
function touchesVotes(parent: Snapshot, { miner, nonce }: HeaderFields): boolean {
  return (
    miner !== zeroAddress || nonce[0] !== 0 || isSigner(parent, miner) || countVotes(parent.votes, miner) > 0
  )
}

/** Finds blocks and snapshots of any age: in memory if they are there, else from the stored chain. */
export class History {
  readonly #network: Network
  /** By number, since what has left memory can no longer be reorganised. */
  readonly #waypoints = new Recent<number, Snapshot>(256)

  constructor(network: Network) {
    this.#network = network
  }

  /** By height on the head's chain, or by hash. */
  block(chain: View, place: bigint | Id): FoundBlock | undefined {
    // A restored entry has lost its payload, so the stored bytes come first.
    const bytes = chain.stored(place)
    if (bytes) return { ...unwrap(decodeBlock(this.#network.backend, bytes, false)), size: bytes.length }
    return this.#inMemory(chain, place)?.block
  }

  header(chain: View, place: bigint | Id): SealedHeader | undefined {
    const known = this.#inMemory(chain, place)
    if (known) return known.state.header
    const bytes = chain.stored(place)
    return bytes && unwrap(decodeBlock(this.#network.backend, bytes, true)).header
  }

  /** Only its `totalDifficulty` is not to be relied on. Throws `snapshot-pending` if it takes another call. */
  snapshot(chain: View, header: SealedHeader): Snapshot {
    const known = this.#inMemory(chain, header.hash)
    if (known) return known.state
    const { config, genesis } = this.#network
    const { number } = header.fields
    const tallied = this.#tallyBefore(chain, header)
    const recentsFrom = Math.max(genesis.state.recentsFrom, number - signerLimit(tallied.signers))
    const recents = Array.from({ length: number - recentsFrom }, (_item, index): [number, Id] => [
      recentsFrom + index,
      present(this.#stored(chain, recentsFrom + index).sealer),
    ])
    const parent = { ...tallied, recentsFrom, lastSealed: lastSealedOf(recents) }
    return advance(config, parent, header, present(header.sealer))
  }

  /** A snapshot's `signers`, without recovering the seals of its recent blocks. Throws as `snapshot` does. */
  signers(chain: View, header: SealedHeader): readonly Id[] {
    const known = this.#inMemory(chain, header.hash)
    if (known) return known.state.signers
    const tallied = this.#tallyBefore(chain, header)
    return advance(this.#network.config, tallied, header, present(header.sealer)).signers
  }

  /** A checkpoint lists the signers before it, and discards every vote. */
  #tallyBefore(chain: View, header: SealedHeader): Snapshot {
    const { number } = header.fields
    return isCheckpoint(this.#network.config, number)
      ? trustedSnapshot(header)
      : this.#tally(chain, number - 1)
  }

  /** The signers and votes after block `last`. Blocks that change neither are skipped, so the rest is stale. */
  #tally(chain: View, last: number): Snapshot {
    const { backend, config } = this.#network
    let { tallied, next } = this.#resume(chain, last)
    for (let work = 0; next <= last; next++) {
      const block = present(chain.stored(BigInt(next)), "the head's chain is stored")
      work += 1 + Math.floor(block.length / bytesPerWork)
      if (touchesVotes(tallied, unwrap(parseHeader(headerOf(block))))) {
        // The copy keeps a waypoint from holding on to a body.
        const header = unwrap(decodeHeader(backend, Uint8Array.from(headerOf(block))))
        tallied = advance(config, tallied, header, present(header.sealer))
        work += workPerRecovery
      }
      if (next % waypointBlocks !== 0) continue
      this.#waypoints.set(next, tallied)
      if (work > maxReplayWork) {
        throw new QuorateError('snapshot-pending', `the replay has reached block ${next}; ask again to go on`)
      }
    }
    return tallied
  }

  /** The nearest waypoint in the epoch of block `last`, or else its checkpoint. */
  #resume(chain: View, last: number): { tallied: Snapshot; next: number } {
    const { config, genesis } = this.#network
    const checkpoint = checkpointBefore(config, last)
    for (let number = last - (last % waypointBlocks); number > checkpoint; number -= waypointBlocks) {
      const tallied = this.#waypoints.get(number)
      if (tallied) return { tallied, next: number + 1 }
    }
    const header = this.#stored(chain, checkpoint)
    // A checkpoint is replayed too, for its vote on the zero address, unless the chain starts there.
    return {
      tallied: trustedSnapshot(header),
      next: header.hash === genesis.header.id ? checkpoint + 1 : checkpoint,
    }
  }

  #stored(chain: View, number: number): SealedHeader {
    return present(this.header(chain, BigInt(number)), "the head's chain is stored")
  }

  #inMemory(chain: View, place: bigint | Id): View['head'] | undefined {
    const { genesis } = this.#network
    if (place === genesis.header.id || place === genesis.header.height) return genesis
    return typeof place === 'bigint' ? chain.ancestor(chain.head.header.id, place) : chain.get(place)
  }
}
