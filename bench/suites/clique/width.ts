// The cost of one unit of work at ten times the size, against its cost at the usual size.
import { randomBytes } from 'node:crypto'
import { type CliqueRules, clique, loadRules, type Snapshot } from '@quorate/clique'
import { Auditor } from '@quorate/clique/audit'
import { assert, present, toId, unwrap } from '@quorate/engine-api/basics'
import { costRatio, interleave, type Row, type Trial } from '../../measure.js'
import { freshSigners, generateChain, period, type Signer } from './chains.js'

/** Makes the input for a size, and says how many units of work its trial does. */
type Case = (size: number) => Promise<{ trial: Trial; units: number }>

async function width(name: string, size: number, prepare: Case): Promise<Row> {
  const [usual, wide] = [await prepare(size), await prepare(10 * size)]
  const best = await interleave({ usual: usual.trial, wide: wide.trial }, 2)
  const [ours, baseline] = [(1000 * best.wide) / wide.units, (1000 * best.usual) / usual.units]
  return costRatio({
    name: `clique: ${name.replace('#', String(10 * size))}`,
    ours,
    baseline,
    unit: 'µs',
    against: `the same at ${size}`,
  })
}

function sealRun(
  rules: CliqueRules,
  signers: readonly Signer[],
  start: Snapshot,
  length: number,
  voting: boolean,
): Snapshot[] {
  const run = [start]
  for (let parent = start; run.length <= length; run.push(parent)) {
    const { key } = present(signers[(parent.header.fields.number + 1) % signers.length])
    parent = rules.seal(
      parent,
      key,
      voting ? { vote: { address: toId(randomBytes(20)), authorize: true } } : {},
    )
  }
  return run
}

function verifyRun(rules: CliqueRules, start: Snapshot, headers: readonly Uint8Array[]): Trial {
  return () => () => headers.reduce((parent, header) => unwrap(rules.verify(parent, header)), start)
}

/** A chain whose window of recent sealers is full. */
function warmChain(rules: CliqueRules, signerCount: number): { signers: Signer[]; head: Snapshot } {
  const signers = freshSigners(rules, signerCount)
  const [first, ...rest] = generateChain(rules, signers, signerCount)
  return {
    signers,
    head: rest.reduce(
      (parent, header) => unwrap(rules.verify(parent, header)),
      unwrap(rules.start(present(first))),
    ),
  }
}

const bytesOf = (run: readonly Snapshot[]): Uint8Array[] => run.slice(1).map(({ header }) => header.bytes)

function reorg(rules: CliqueRules): Case {
  return async (depth) => {
    const signers = freshSigners(rules, 3)
    const [first, ...loser] = generateChain(rules, signers, depth)
    const winner = bytesOf(sealRun(rules, signers, unwrap(rules.start(present(first))), depth + 1, true))
    const trial = async (): Promise<() => void> => {
      const auditor = await Auditor.start(present(first), { period })
      for (const header of loser) auditor.add(auditor.decode(header))
      return () => {
        for (const header of winner) auditor.add(auditor.decode(header))
        assert(auditor.head.header.fields.number === depth + 1, 'the longer branch wins')
      }
    }
    return { trial, units: depth }
  }
}

function restart(rules: CliqueRules): Case {
  return async (count) => {
    const { signers, head } = warmChain(rules, count)
    const engine = await clique.create({ period, signers: signers.map(({ address }) => address) })
    return {
      trial: () => () => unwrap(engine.restore(engine.snapshot({ ...engine.genesis, state: head }))),
      units: count,
    }
  }
}

export async function* widthRows(): AsyncIterable<Row> {
  const fast = await loadRules({ period, crypto: 'fast' })
  for (const [crypto, units] of [
    ['fast', 1000],
    ['portable', 60],
  ] as const) {
    const rules = await loadRules({ period, crypto })
    yield await width(`verify a header, # signers, ${crypto}`, 100, async (count) => {
      const { signers, head } = warmChain(fast, count)
      return { trial: verifyRun(rules, head, bytesOf(sealRun(fast, signers, head, units, false))), units }
    })
    yield await width(`seal a header, # signers, ${crypto}`, 100, async (count) => {
      const { signers, head } = warmChain(fast, count)
      return { trial: () => () => sealRun(rules, signers, head, units, false), units }
    })
  }
  yield await width('verify a header, up to # open votes', 500, async (units) => {
    const { signers, head } = warmChain(fast, 5)
    return { trial: verifyRun(fast, head, bytesOf(sealRun(fast, signers, head, units, true))), units }
  })
  yield await width('a block of a reorg # deep', 200, reorg(fast))
  yield await width('store and restore a snapshot, per signer of #', 100, restart(fast))
}
