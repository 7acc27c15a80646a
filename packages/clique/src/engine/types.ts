import type { Entry, Header } from '@quorate/engine-api'
import type { Id } from '@quorate/engine-api/basics'
import type { CliqueBlock } from '../block/block.js'
import type { Backend } from '../crypto/backend.js'
import { zeroAddress } from '../header/header.js'
import type { SealedHeader } from '../header/seal.js'
import type { CliqueConfig } from '../rules/config.js'
import type { Snapshot } from '../rules/snapshot.js'

/** Clique's types behind the `ConsensusEngine` interface. It has no notes. */
export interface CliqueTypes {
  block: CliqueBlock
  state: Snapshot
  note: never
  /** With no `authorize`, the proposal is discarded. */
  command: { readonly address: Id; readonly authorize?: boolean }
  /** In hex. */
  keys: { readonly secretKey: string }
}

/** What every part of one engine shares. */
export interface Network {
  readonly backend: Backend
  readonly config: CliqueConfig
  readonly genesis: Entry<CliqueTypes>
  readonly chainId: number
  readonly outOfTurnDelayMs: number
  readonly paceMs?: number
}

export function commonHeader({ hash, fields }: SealedHeader): Header {
  return {
    id: hash,
    parent: fields.parentHash,
    height: BigInt(fields.number),
    timeMs: Number(fields.timestamp) * 1000,
  }
}

export function toEntry(block: CliqueBlock, state: Snapshot): Entry<CliqueTypes> {
  const { sealer, fields } = block.header
  return {
    header: commonHeader(block.header),
    block,
    state,
    author: sealer ?? zeroAddress,
    // Only a genesis can have no difficulty.
    weight: fields.difficulty || 1n,
    final: false,
    payload: block.payload,
  }
}
