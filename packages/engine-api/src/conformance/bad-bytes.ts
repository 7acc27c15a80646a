import { concatBytes } from '@noble/hashes/utils.js'
import { equalBytes, present, QuorateError, type Random, type Verdict } from '../basics/index.js'
import { failedChecks } from '../chain/checks.js'
import type { Entry, Types } from '../chain/model.js'
import { encodePayload } from '../chain/payload.js'
import type { Wire } from '../engine.js'
import { demand, draw, type Sample, type Specimen } from './specimen.js'

const samplesPerKind = 3
const damagesPerSample = 80

/** Cuts, lengthens or overwrites bytes. Half of the changes fall in the first few hundred, where headers are. */
function damage(bytes: Uint8Array, random: Random): Uint8Array {
  if (bytes.length === 0) return Uint8Array.of(random(256))
  const at = random(random(2) === 0 ? Math.min(bytes.length, 400) : bytes.length)
  const changed = Uint8Array.from(bytes)
  switch (random(6)) {
    case 0:
      return changed.subarray(0, at)
    case 1:
      return concatBytes(changed, Uint8Array.of(random(256)))
    case 2:
      return changed.fill(random(2) * 0xff, at, at + 1 + random(48))
    default:
      return changed.fill(present(bytes[at]) ^ (1 << random(8)), at, at + 1)
  }
}

function contentOf<T extends Types>({ payload }: Pick<Entry<T>, 'payload'>): Uint8Array {
  return typeof payload === 'string' ? new TextEncoder().encode(payload) : encodePayload(payload)
}

/** Takes damaged bytes as far as a node would. If they pass under the original's id, they must mean the same. */
function judge<T extends Types>(
  { engine, entries, chain, nowMs }: Specimen<T>,
  original: Wire<T>,
  bytes: Uint8Array,
): void {
  const passes = <V>(verdict: Verdict<V> | undefined): V | undefined =>
    verdict?.ok && !failedChecks(engine, [verdict])[0] ? verdict.value : undefined
  const wire = passes(engine.decode(bytes))
  if (!wire) return
  JSON.stringify(engine.describe(wire))
  if (wire.kind === 'note') passes(engine.screen(wire.note, chain, nowMs))
  if (wire.kind === 'blob' && original.kind === 'blob' && wire.id === original.id) {
    demand(equalBytes(contentOf(wire), contentOf(original)), 'unbound-message', 'a changed blob keeps its id')
  }
  if (wire.kind !== 'block') return
  const parent = entries.get(wire.header.parent)
  const entry = passes(parent && engine.apply(parent, wire.block))
  const known = entries.get(wire.header.id)
  if (entry && known)
    demand(
      equalBytes(contentOf(entry), contentOf(known)),
      'unbound-message',
      'a block with a changed payload keeps its id and passes',
    )
}

function withoutThrowing(what: string, work: () => void): void {
  try {
    work()
  } catch (error) {
    if (error instanceof QuorateError && error.code === 'unbound-message') throw error
    throw new QuorateError('threw-on-bad-bytes', `a damaged ${what} throws: ${error}`, { cause: error })
  }
}

/** Damaged messages and snapshots are refused or harmless, and never throw. Returns the inputs tried. */
export function checkBadBytes<T extends Types>(specimen: Specimen<T>): number {
  const { engine, samples, chain, random } = specimen
  const byKind = new Map<string, Sample<T>[]>()
  for (const sample of samples) {
    const { kind } = engine.describe(sample.wire)
    byKind.set(kind, [...(byKind.get(kind) ?? []), sample])
  }
  let count = 0
  const attack = (what: string, bytes: Uint8Array, take: (damaged: Uint8Array) => void): void => {
    for (let round = 0; round < damagesPerSample; round++, count++) {
      withoutThrowing(what, () => take(round === 0 ? new Uint8Array() : damage(bytes, random)))
    }
  }
  for (const [kind, alike] of byKind) {
    // The newest, because an old note may be dropped as stale before its deeper checks.
    for (const { bytes, wire } of [present(alike.at(-1)), ...draw(alike, samplesPerKind - 1, random)]) {
      attack(kind, bytes, (damaged) => judge(specimen, wire, damaged))
    }
  }
  attack('snapshot', engine.snapshot(chain.head), (damaged) => engine.restore(damaged))
  return count
}
