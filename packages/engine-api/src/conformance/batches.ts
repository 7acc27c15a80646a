import { type Check, equalBytes, present, type Verdict } from '../basics/index.js'
import type { Types } from '../chain/model.js'
import { demand, draw, type Specimen } from './specimen.js'

const genuineChecks = 24

function gather<T extends Types>({ engine, samples, entries, chain, nowMs }: Specimen<T>): Check[] {
  const openChecks = (verdict: Verdict<unknown>): readonly Check[] => (verdict.ok ? verdict.unverified : [])
  return samples.flatMap(({ wire }) => {
    if (wire.kind === 'note') return openChecks(engine.screen(wire.note, chain, nowMs))
    if (wire.kind === 'blob') return []
    const parent = entries.get(wire.header.parent)
    return parent ? openChecks(engine.apply(parent, wire.block)) : []
  })
}

/** Neighbouring checks with their signatures swapped, which a plain sum would accept. */
function swapped(checks: readonly Check[]): Check[] {
  return checks.flatMap((check, index) => {
    const signature = checks[index ^ 1]?.signature
    return signature && !equalBytes(signature, check.signature) ? [{ ...check, signature }] : []
  })
}

/** However checks are grouped, each gets the answer that it gets alone. Returns the checks tried. */
export async function checkBatches<T extends Types>(specimen: Specimen<T>): Promise<number> {
  const { random } = specimen
  const genuine = gather(specimen).slice(-genuineChecks)
  const forged = swapped(genuine)
  const answers = new Map<Check, boolean>()
  const alone = await specimen.create()
  // Forgeries first, so that nothing remembered of the genuine checks can answer for them.
  for (const check of [...forged, ...genuine]) answers.set(check, present(alone.verify([check])[0]))
  demand(
    forged.every((check) => !answers.get(check)),
    'forgery-accepted',
    "a check passes with another's signature",
  )
  demand(
    genuine.every((check) => answers.get(check)),
    'batch-mismatch',
    'a genuine check fails alone',
  )
  const all = [...answers.keys()]
  for (const batch of [
    genuine,
    forged,
    forged.slice(0, 2),
    draw(all, all.length, random),
    [...genuine, ...forged.slice(0, 1)],
    [],
  ]) {
    const together = (await specimen.create()).verify(batch)
    const same =
      together.length === batch.length &&
      batch.every((check, index) => together[index] === answers.get(check))
    demand(same, 'batch-mismatch', `a batch of ${batch.length} checks is answered otherwise than one by one`)
  }
  return all.length
}
