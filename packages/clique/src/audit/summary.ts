import { present } from '@quorate/engine-api/basics'
import type { ForkRule } from '../rules/fork-choice.js'
import { showAddresses } from '../rules/verify.js'
import { noSignersLeft } from './causes.js'
import type { Diagnosis, HeadDiagnosis } from './diagnosis.js'

type Findings = Omit<Diagnosis, 'summary' | 'notices'>

const reasons: Readonly<Record<ForkRule, string>> = {
  'total-difficulty':
    'It is the heaviest, so every client takes it once it hears of it. If a node stays apart, check its connections.',
  'lower-number': "geth's rule and EIP-3436 both pick the shorter branch.",
  'longest-since-turn': 'EIP-3436 picks it, as its sealer was in turn longest ago; geth tosses a coin.',
  'lower-hash': 'EIP-3436 picks it, as it has the lower hash; geth tosses a coin.',
}

function describeTie({ heads, deadlock }: Findings, kept: HeadDiagnosis): string {
  const tied = heads.filter(({ totalDifficulty }) => totalDifficulty === kept.totalDifficulty)
  const counts = [...new Map(tied.map(({ hash, sealers }) => [hash, sealers.length])).values()]
  const sides = counts.every((count) => count === counts[0])
    ? `Each side has ${counts[0]} ${counts[0] === 1 ? 'sealer' : 'sealers'} and needs ${kept.sealersNeeded}.`
    : `The sides have ${counts.join(' and ')} sealers, and each needs ${kept.sealersNeeded}.`
  const outlook = deadlock
    ? 'This is a deadlock: no sealer may extend its own branch, and a node that keeps its head on a tie never switches.'
    : 'This is no deadlock: a sealer may extend its own branch, which breaks the tie.'
  return `Equal weight. ${sides} ${outlook}`
}

/** A diagnosis in sentences. */
export function summarize(findings: Findings): string[] {
  const { forked, forkPoint, heads, keep } = findings
  const kept = present(heads.find(({ hash }) => hash === keep.hash))
  const lines = heads.flatMap(({ name, error }) =>
    error
      ? [
          `${name} holds an invalid block, ${error.number}, and is judged by the blocks before it: ${error.detail}.`,
          ...error.explanation,
        ]
      : [],
  )
  if (kept.inTurn === null) return [...lines, noSignersLeft(kept.number)]
  const behind = heads
    .filter(({ number, rewindTo }) => number < kept.number && rewindTo === undefined)
    .map(({ name, number }) => `${name} is behind, at block ${number}.`)
  if (!forked) {
    return [
      ...lines,
      `No fork: every node is on one chain, whose head is block ${kept.number}.`,
      ...behind,
      `If that chain has stopped, none of ${showAddresses(kept.maySeal)} is sealing; any one of them can move it on.`,
    ]
  }
  return [
    ...lines,
    `The nodes agree up to block ${forkPoint.number}.`,
    ...behind,
    keep.rule === 'total-difficulty'
      ? 'The weights differ, so this is no deadlock.'
      : describeTie(findings, kept),
    `Keep the head of ${keep.name}, block ${keep.number}. ${reasons[present(keep.rule)]}`,
    ...heads.flatMap(({ name, rewindTo }) =>
      rewindTo === undefined ? [] : [`Rewind ${name} to block ${rewindTo}.`],
    ),
  ]
}
