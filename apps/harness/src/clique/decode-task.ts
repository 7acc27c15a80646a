import { type CliqueTypes, clique } from '@quorate/clique'
import type { ConsensusEngine } from '@quorate/engine-api'
import { assert, type Crypto, type Id, type Refusal } from '@quorate/engine-api/basics'

/** The engine that decodes. It is the same for every task of a process's pool. */
export interface DecoderSetup {
  readonly settings: unknown
  readonly crypto: Crypto
  readonly headersOnly: boolean
}

/** The costly part of the engine's answer: a header's hash and sealer. The rest is cheaper to parse than to send. */
export type Decoded = readonly [hash: Id, sealer: Id | undefined] | Refusal

export function decodeAll(engine: ConsensusEngine<CliqueTypes>, messages: readonly Uint8Array[]): Decoded[] {
  return messages.map((bytes) => {
    const wire = engine.decode(bytes)
    if (!wire.ok) return wire
    assert(wire.value.kind === 'block', 'Clique has only blocks')
    return [wire.value.block.header.hash, wire.value.block.header.sealer]
  })
}

let engine: Promise<ConsensusEngine<CliqueTypes>> | undefined

/** What a worker thread runs. */
export default async function decodeTask(task: {
  setup: DecoderSetup
  messages: Uint8Array[]
}): Promise<Decoded[]> {
  engine ??= clique.create(task.setup.settings, task.setup)
  return decodeAll(await engine, task.messages)
}
