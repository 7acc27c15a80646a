import { digestId, type Id } from '../basics/index.js'
import type { Entry, Types } from '../chain/model.js'
import type { ConsensusEngine } from '../engine.js'
import { frameOf } from '../node/codec.js'
import type { Host } from '../node/host.js'
import { Node } from '../node/node.js'
import { demand, draw, type Specimen } from './specimen.js'

const shuffles = 3

interface Outcome {
  readonly weight: bigint
  /** The digest of each block's snapshot. */
  readonly states: ReadonlyMap<Id, Id>
}

/** Hands messages to a node with no keys, no peers and a clock that stands still. */
function follow<T extends Types>(
  engine: ConsensusEngine<T>,
  messages: readonly Uint8Array[],
  blobs: readonly Uint8Array[],
  nowMs: number,
): Outcome {
  const entries: Entry<T>[] = []
  const states = new Map<Id, Id>()
  const nothing = (): undefined => undefined
  const host: Host<T> = {
    ...{
      wakeAt: nothing,
      broadcast: nothing,
      send: nothing,
      read: nothing,
      write: nothing,
      holdJournal: nothing,
    },
    now: () => nowMs,
    emit(event) {
      if (event.kind === 'refused')
        demand(false, 'order-dependent', `in another order a valid message is refused: ${event.refusal.code}`)
      if (event.kind !== 'block') return
      entries.push(event.entry)
      states.set(event.entry.header.id, digestId(engine.snapshot(event.entry)))
    },
  }
  const node = new Node({ engine, host, seed: new Uint8Array(32), limits: { batchMs: 0 } })
  node.start()
  // Blobs come last, since one that no block has asked for is dropped.
  for (const bytes of [...messages, ...blobs]) node.receive('peer', frameOf({ bytes }))
  for (const entry of entries) {
    const { id, height } = entry.header
    demand(
      states.get(id) === digestId(engine.snapshot(entry)),
      'state-mutated',
      `later blocks changed the state of block ${height}`,
    )
  }
  return { weight: node.status().weight, states }
}

/** Any order of arrival gives each block the same state and the head the same weight. Returns the blocks tried. */
export async function checkArrivalOrder<T extends Types>(specimen: Specimen<T>): Promise<number> {
  const { samples, exported, nowMs, random } = specimen
  const blocks = new Map(
    samples.flatMap(({ bytes, wire }) => (wire.kind === 'block' ? [[wire.header.id, bytes] as const] : [])),
  )
  const blobs = samples.filter(({ wire }) => wire.kind === 'blob').map(({ bytes }) => bytes)
  const proofs = exported.filter(({ wire }) => wire.kind === 'note').map(({ bytes }) => bytes)
  const messages = [...blocks.values(), ...proofs]
  const expected = follow(await specimen.create(), messages, blobs, nowMs)
  const orders = [
    messages.toReversed(),
    ...Array.from({ length: shuffles }, () => draw(messages, messages.length, random)),
  ]
  for (const order of orders) {
    const { weight, states } = follow(await specimen.create(), order, blobs, nowMs)
    for (const [id, state] of states) {
      demand(
        (expected.states.get(id) ?? state) === state,
        'order-dependent',
        `the state after block ${id} depends on the order of arrival`,
      )
    }
    demand(
      weight === expected.weight,
      'order-dependent',
      `the head weighs ${weight} in one order and ${expected.weight} in another`,
    )
  }
  return blocks.size
}
