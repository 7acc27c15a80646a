import type { Types } from '../../chain/model.js'
import { checkChains } from './chains.js'
import { checkManners, checkSignatures } from './conduct.js'
import type { Checker, Court } from './court.js'
import { checkFinality } from './finality.js'
import { Findings, type Violation } from './findings.js'
import { checkLiveness } from './liveness.js'
import { checkQueues } from './queues.js'
import { checkDelivery, checkRepeats } from './transactions.js'

const checkers: readonly Checker[] = [
  checkFinality,
  checkSignatures,
  checkManners,
  checkRepeats,
  checkQueues,
  checkChains,
  checkDelivery,
  checkLiveness,
]

/** Yields where it may pause, and returns what the checkers have found so far, excused or not. */
export type Inquiry = () => Generator<void, Violation[]>

/** Sets every checker to watch a network. */
export function startCheckers<T extends Types>(evidence: Omit<Court<T>, 'flag'>): Inquiry {
  const { timeline } = evidence.world
  const flagged = new Findings(timeline)
  const inspections = checkers.flatMap(
    (checker) => checker({ ...evidence, flag: (finding) => flagged.add(finding) }) ?? [],
  )
  return function* inquire() {
    const all = new Findings(timeline, flagged.list)
    for (const inspect of inspections) {
      for (const finding of inspect()) {
        if (finding === 'pause') yield
        else all.add(finding)
      }
    }
    return all.list
  }
}
