// Ten times the signers should cost the same per header, and ten times the work ten times as much.
import { randomBytes } from 'node:crypto'
import {
  type CliqueRules,
  clique,
  headerFromJson,
  headerToJson,
  loadRules,
  type Snapshot,
} from '@quorate/clique'
import { Auditor, diagnose, type NodeChain } from '@quorate/clique/audit'
import { assert, present, toId, unwrap } from '@quorate/engine-api/basics'
import { type Row, type Trial, widthRow } from '../../measure.js'
import { freshSigners, generateChain, period, type Signer } from './chains.js'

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

function reorg(rules: CliqueRules): (size: number) => Promise<Trial> {
  return async (depth) => {
    const signers = freshSigners(rules, 3)
    const [first, ...loser] = generateChain(rules, signers, depth)
    const winner = bytesOf(sealRun(rules, signers, unwrap(rules.start(present(first))), depth + 1, true))
    return async () => {
      const auditor = await Auditor.start(present(first), { period })
      for (const header of loser) auditor.add(auditor.decode(header))
      return () => {
        for (const header of winner) auditor.add(auditor.decode(header))
        assert(auditor.head.header.fields.number === depth + 1, 'the longer branch wins')
      }
    }
  }
}

function restart(rules: CliqueRules): (size: number) => Promise<Trial> {
  return async (count) => {
    const { signers, head } = warmChain(rules, count)
    const engine = await clique.create({ period, signers: signers.map(({ address }) => address) })
    return () => () =>
      Array.from({ length: 20 }, () =>
        unwrap(engine.restore(engine.snapshot({ ...engine.genesis, state: head }))),
      )
  }
}

/** Two nodes whose branches parted at genesis. */
function diagnosis(rules: CliqueRules): (size: number) => Promise<Trial> {
  return async (count) => {
    const signers = freshSigners(rules, count)
    const audited = async (name: string): Promise<NodeChain> => {
      const [first, ...rest] = generateChain(rules, signers, count)
      const auditor = await Auditor.start(present(first), { period })
      for (const header of rest) auditor.add(auditor.decode(header))
      return { ...auditor.finish(), name }
    }
    const chains = [await audited('one'), await audited('other')]
    return () => () => assert(diagnose(chains).forked, 'the nodes have forked')
  }
}

function throughJson(rules: CliqueRules): (size: number) => Trial {
  return (count) => {
    const headers = [...generateChain(rules, freshSigners(rules, 3), count)]
    const decoded = headers.map((bytes) => unwrap(rules.decode(bytes)))
    return () => () => decoded.map((header) => unwrap(headerFromJson(headerToJson(header))))
  }
}

export async function* widthRows(): AsyncIterable<Row> {
  const fast = await loadRules({ period, crypto: 'fast' })
  for (const [crypto, units] of [
    ['fast', 1000],
    ['portable', 60],
  ] as const) {
    const rules = await loadRules({ period, crypto })
    yield await widthRow(`clique: verify ${units} headers, # signers, ${crypto}`, 100, async (count) => {
      const { signers, head } = warmChain(fast, count)
      return verifyRun(rules, head, bytesOf(sealRun(fast, signers, head, units, false)))
    })
    yield await widthRow(`clique: seal ${units} headers, # signers, ${crypto}`, 100, async (count) => {
      const { signers, head } = warmChain(fast, count)
      return () => () => sealRun(rules, signers, head, units, false)
    })
  }
  yield await widthRow('clique: verify # headers that each open a vote', 500, async (units) => {
    const { signers, head } = warmChain(fast, 5)
    return verifyRun(fast, head, bytesOf(sealRun(fast, signers, head, units, true)))
  })
  yield await widthRow('clique: a reorg # deep', 200, reorg(fast))
  yield await widthRow('clique: store and restore 20 snapshots of # signers', 100, restart(fast))
  yield await widthRow('clique: diagnose a fork of # signers, as many blocks deep', 100, diagnosis(fast))
  yield await widthRow('clique: # headers to JSON and back', 200, throughJson(fast))
}
