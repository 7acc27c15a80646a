import type { Crypto, EngineFactory, Traits } from '@quorate/engine-api'
import {
  formatDuration,
  type NodeName,
  parseDuration,
  recoveryMs,
  type Scenario,
  type ScenarioStep,
} from '@quorate/engine-api/simulator'
import { Dice } from './dice.js'
import { accidents, type Cast, misdeeds, partition, type Span } from './faults.js'
import { type Order, repertoireOf } from './repertoires.js'

const blockMs = 2000
/** The end of each scenario: a few blocks for faults that lie in wait to strike, then time to recover. */
export const aftermathMs: number = 5 * blockMs + recoveryMs(blockMs)

function drawStakes(dice: Dice, validators: number): number[] {
  const shape = dice.pick([
    () => dice.between(90, 110),
    () => dice.between(10, 300),
    () => dice.between(2, 12) ** 3,
  ])
  return Array.from({ length: validators }, shape)
}

/** Validators that together stay below the share that the engine tolerates. */
function drawFaulty(dice: Dice, stakes: readonly number[], { tolerates, unweighted }: Traits): number[] {
  const weights = stakes.map((stake) => (unweighted ? 1 : stake))
  const total = weights.reduce((sum, weight) => sum + weight)
  const faulty: number[] = []
  let held = 0
  for (const [index, weight] of dice
    .shuffle([...weights.entries()])
    .slice(0, dice.between(0, stakes.length))) {
    if ((held + weight) * tolerates[1] >= total * tolerates[0]) continue
    held += weight
    faulty.push(index)
  }
  return faulty.sort((left, right) => left - right)
}

function drawSpan(dice: Dice, troubleMs: number): Span {
  const fromMs = dice.between(1, troubleMs - blockMs)
  const lengthMs = dice.between(1, Math.min(troubleMs - fromMs, dice.pick([2, 10, 40]) * blockMs))
  return { at: formatDuration(fromMs), for: formatDuration(lengthMs) }
}

/** Each seed uses only some kinds of fault, many times, which reaches corners that a blend of all would not. */
function drawFaults(cast: Cast, troubleMs: number): ScenarioStep[] {
  const { dice, faulty, everyone } = cast
  const kinds = [
    ...dice.some(accidents, 4),
    ...(faulty.length > 0 && !dice.oneIn(3) ? dice.some(misdeeds, 2) : []),
    ...(everyone.some((name) => typeof name === 'string') ? [partition] : []),
  ]
  return Array.from({ length: dice.between(2, 14) }, () => dice.pick(kinds)(cast, drawSpan(dice, troubleMs)))
}

function commandSteps(
  { method, params, by }: Order,
  dice: Dice,
  validators: number,
  at: string,
): ScenarioStep[] {
  const all = Array.from({ length: validators }, (_unused, index) => index)
  const text = JSON.stringify(params)?.replaceAll('$candidate', `$node:${validators}`)
  const nodes = { one: [dice.pick(all)], all, candidate: [validators] }[by]
  return nodes.map((node) => ({ at, do: 'command', node, method, ...(text && { params: JSON.parse(text) }) }))
}

/**
 * The network and faults of a seed: 4 to 10 nodes of unequal stake, a while of trouble, and then time to
 * recover. The faults stay within what the engine tolerates, so whatever goes wrong is a violation.
 */
export function drawScenario(
  { name, traits }: Pick<EngineFactory, 'name' | 'traits'>,
  seed: number,
  crypto: Crypto,
): Scenario {
  const dice = new Dice(seed)
  const { settings, errands } = repertoireOf(name)
  const nodes = dice.pick([4, 4, 4, 5, 5, 6, 7, 7, 8, 9, 10])
  const validators = Math.min(nodes > 4 && dice.oneIn(3) ? nodes - 1 : nodes, traits.maxValidators ?? nodes)
  const stakes = drawStakes(dice, validators)
  const faulty = drawFaulty(dice, stakes, traits)
  const twins = dice.oneIn(2) ? faulty : []
  const all = Array.from({ length: nodes }, (_unused, index) => index)
  const honest = all.filter((index) => !faulty.includes(index))
  const everyone: NodeName[] = [...all, ...twins.map((index) => `${index}b` as const)]
  const troubleMs = dice.pick([10, 20, 20, 40]) * blockMs
  const sometime = (): string => drawSpan(dice, troubleMs).at
  const steps: ScenarioStep[] = [
    {
      at: '0s',
      for: formatDuration(troubleMs),
      do: 'load',
      perSecond: dice.between(1, 4),
      bytes: dice.between(60, 200),
      // Short enough that nodes forget transactions, and a deep fork must recall them.
      ...(seed % 4 === 0 && { lifetime: formatDuration(4 * blockMs) }),
    },
    ...drawFaults({ dice, blockMs, everyone, faulty }, troubleMs),
  ]
  if (twins.length > 0) steps.push({ at: '0s', do: 'twin', nodes: twins })
  else if (faulty.length > 0 && dice.oneIn(3))
    steps.push({ at: formatDuration(troubleMs), do: 'crash', nodes: faulty })
  if (dice.oneIn(5)) steps.push({ at: sometime(), do: 'join', nodes: dice.pick(honest) })
  if (dice.oneIn(5)) {
    const node = dice.pick(honest)
    steps.push({ at: sometime(), do: 'stake', node, stake: (stakes[node] ?? 0) + dice.between(1, 1000) })
  }
  for (const errand of errands) {
    const possible = validators < nodes || !JSON.stringify(errand).includes('candidate')
    if (!possible || !dice.oneIn(errands.length + 1)) continue
    const at = sometime()
    steps.push(...errand.flatMap((order) => commandSteps(order, dice, validators, at)))
  }
  return {
    version: 1,
    engine: name,
    seed,
    crypto,
    nodes,
    stakes: validators < nodes ? [...stakes, 0] : stakes,
    committeeSize: dice.between(Math.ceil(validators / 2), Math.max(1, validators - 1)),
    blockTime: formatDuration(blockMs),
    settings: dice.pick(settings),
    // Small enough that restarts begin from snapshots and that blocks leave memory.
    ...(dice.oneIn(2) && {
      limits: { rollbackBlocks: dice.between(20, 50), snapshotBlocks: dice.between(1, 8), wholeBlocks: 1 },
    }),
    // Shared results would hide a restored entry that differs from its original.
    ...(dice.oneIn(16) && { sharing: false }),
    duration: formatDuration(troubleMs + aftermathMs),
    steps: steps.sort((left, right) => parseDuration(left.at ?? 0) - parseDuration(right.at ?? 0)),
  }
}
