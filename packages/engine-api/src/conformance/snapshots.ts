import { equalBytes } from '../basics/index.js'
import type { Entry, Types } from '../chain/model.js'
import { demand, type Specimen } from './specimen.js'

function summary<T extends Types>({ header, author, weight, final }: Entry<T>): string {
  return [header.id, header.parent, header.height, header.timeMs, author, weight, final].join(' ')
}

/** A new engine restores every snapshot, and applies the next block to it with the same result. Returns the count. */
export async function checkSnapshots<T extends Types>(specimen: Specimen<T>): Promise<number> {
  const { engine, entries, samples } = specimen
  const fresh = await specimen.create()
  let count = 0
  for (const { wire } of samples) {
    const parent = wire.kind === 'block' ? entries.get(wire.header.parent) : undefined
    if (wire.kind !== 'block' || !parent) continue
    const place = `the snapshot of block ${parent.header.height}`
    const snapshot = engine.snapshot(parent)
    const restored = fresh.restore(snapshot)
    if (!restored.ok) demand(false, 'snapshot-mismatch', `${place} is refused: ${restored.code}`)
    demand(
      summary(restored.value) === summary(parent),
      'snapshot-mismatch',
      `${place} restores to ${summary(restored.value)}, not ${summary(parent)}`,
    )
    demand(
      equalBytes(fresh.snapshot(restored.value), snapshot),
      'snapshot-mismatch',
      `${place} changes on a round trip`,
    )
    const [direct, resumed] = [engine.apply(parent, wire.block), fresh.apply(restored.value, wire.block)]
    const same =
      direct.ok && resumed.ok && equalBytes(engine.snapshot(direct.value), fresh.snapshot(resumed.value))
    demand(same, 'snapshot-mismatch', `the next block gives another result on ${place}`)
    count++
  }
  return count
}
