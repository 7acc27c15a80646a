import type { Chain } from '@quorate/engine-api'
import { type Id, present, Recent, unwrap } from '@quorate/engine-api/basics'
import { type CliqueBlock, decodeBlock } from '../block/block.js'
import type { SealedHeader } from '../header/seal.js'
import { isCheckpoint } from '../rules/config.js'
import { advance, lastSealedOf, type Snapshot, signerLimit, trustedSnapshot } from '../rules/snapshot.js'
import type { CliqueTypes, Network } from './types.js'

type View = Chain<CliqueTypes>

/** A block with its length on the wire. */
export interface FoundBlock extends CliqueBlock {
  readonly size?: number
}

/** Replays leave a snapshot behind this often, so that the next one in the epoch is short. */
const waypointBlocks = 256

/** Finds blocks and snapshots of any age: in memory if they are there, else from the stored chain. */
export class History {
  readonly #network: Network
  readonly #waypoints = new Recent<Id, Snapshot>(256)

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
    if (known) return known.block.header
    const bytes = chain.stored(place)
    return bytes && unwrap(decodeBlock(this.#network.backend, bytes, true)).header
  }

  /** Only its `totalDifficulty` is not to be relied on. */
  snapshot(chain: View, header: SealedHeader): Snapshot {
    const known = this.#inMemory(chain, header.hash)
    if (known) return known.state
    const { config } = this.#network
    const pending: SealedHeader[] = []
    let base = header
    while (!isCheckpoint(config, base.fields.number) && !this.#waypoints.get(base.hash)) {
      pending.push(base)
      base = this.#stored(chain, base.fields.number - 1)
    }
    let snapshot = this.#waypoints.get(base.hash) ?? this.#atCheckpoint(chain, base)
    for (const next of pending.reverse()) {
      snapshot = advance(config, snapshot, next, present(next.sealer))
      if (next.fields.number % waypointBlocks === 0) this.#waypoints.set(next.hash, snapshot)
    }
    return snapshot
  }

  /** A checkpoint lists the signers but not who is recent, which is read from the blocks before it. */
  #atCheckpoint(chain: View, header: SealedHeader): Snapshot {
    const { config, genesis } = this.#network
    if (header.hash === genesis.header.id) return genesis.state
    const { number } = header.fields
    const listed = trustedSnapshot(header)
    const recentsFrom = Math.max(genesis.state.recentsFrom, number - signerLimit(listed.signers))
    const recents = Array.from({ length: number - recentsFrom }, (_item, index): [number, Id] => [
      recentsFrom + index,
      present(this.#stored(chain, recentsFrom + index).sealer),
    ])
    const parent = { ...listed, recentsFrom, lastSealed: lastSealedOf(recents) }
    return advance(config, parent, header, present(header.sealer))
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
