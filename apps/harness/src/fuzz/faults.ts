import { formatDuration, type NodeName, type ScenarioStep } from '@quorate/engine-api/simulator'
import type { Dice } from './dice.js'

/** Who is in a drawn network. */
export interface Cast {
  readonly dice: Dice
  readonly blockMs: number
  /** Twins included. */
  readonly everyone: readonly NodeName[]
  /** As many as the engine tolerates, or fewer. Only these misbehave. */
  readonly faulty: readonly number[]
}

/** When a fault begins and how long it lasts. */
export interface Span {
  readonly at: string
  readonly for: string
}

/** Draws one fault. */
export type Fault = (cast: Cast, span: Span) => ScenarioStep

function blocks({ dice, blockMs }: Cast, most: number): string {
  // Short times matter as much as long ones, so the scale is drawn first.
  return formatDuration(dice.between(1, Math.ceil((most * blockMs) / dice.pick([1, 1, 10, 100]))))
}

/** Twins go to different sides, where each can say something else. */
export function partition({ dice, everyone }: Cast, span: Span): ScenarioStep {
  const sides = dice.oneIn(4) ? 3 : 2
  const groups: NodeName[][] = Array.from({ length: sides }, () => [])
  const sideOf = new Map<string, number>()
  const even = dice.oneIn(2)
  for (const [index, name] of dice.shuffle(everyone).entries()) {
    const key = String(name).replace('b', '')
    const other = sideOf.get(key)
    const side = (other === undefined ? (even ? index : dice.between(0, sides - 1)) : other + 1) % sides
    sideOf.set(key, side)
    groups[side]?.push(name)
  }
  const sorted = groups.map((group) => everyone.filter((name) => group.includes(name)))
  return { ...span, do: 'partition', groups: sorted.filter((group) => group.length > 0) }
}

function badLink(cast: Cast, span: Span): ScenarioStep {
  const { dice, everyone } = cast
  const troubles = [
    { latency: blocks(cast, 1) },
    { jitter: blocks(cast, 2) },
    { loss: dice.between(5, 50) / 100 },
    { duplicate: dice.between(10, 100) / 100 },
    { reorder: dice.between(10, 60) / 100 },
    { bytesPerSecond: dice.between(2, 40) * 1000 },
  ]
  const where = dice.oneIn(2) ? {} : { nodes: dice.some(everyone) }
  return Object.assign({ ...span, do: 'link' as const }, where, ...dice.some(troubles, 3))
}

/** Faults that may strike any node, since each ends. */
export const accidents: readonly Fault[] = [
  partition,
  badLink,
  ({ dice, everyone }, span) => ({
    ...span,
    do: 'cut',
    from: dice.some(everyone, everyone.length / 2),
    to: dice.some(everyone),
  }),
  (cast, span) => ({
    ...span,
    do: 'skew',
    nodes: cast.dice.some(cast.everyone, 2),
    by: cast.dice.pick(['', '-']) + blocks(cast, 4),
  }),
  ({ dice, everyone }, span) => ({ ...span, do: 'crash', nodes: dice.some(everyone) }),
  (cast, { at }) => ({
    at,
    for: blocks(cast, 0.1),
    do: 'crash',
    nodes: cast.dice.some(cast.everyone),
    when: 'signing',
  }),
  ({ dice, everyone }, { at }) => ({ at, do: 'restart', nodes: dice.some(everyone) }),
  (cast, span) => ({ ...span, do: 'ambush', down: blocks(cast, 1) }),
]

function victims({ dice, everyone }: Cast): { to?: NodeName[] } {
  return dice.oneIn(2) ? { to: dice.some(everyone, everyone.length - 1) } : {}
}

/** What the faulty nodes do. */
export const misdeeds: readonly Fault[] = [
  (cast, span) => ({ ...span, do: 'silence', nodes: cast.dice.some(cast.faulty), ...victims(cast) }),
  (cast, span) => ({ ...span, do: 'withhold', nodes: cast.dice.some(cast.faulty), ...victims(cast) }),
  (cast, span) => ({ ...span, do: 'delay', nodes: cast.faulty, by: blocks(cast, 5), ...victims(cast) }),
  ({ dice, faulty }, span) => ({
    ...span,
    do: 'corrupt',
    nodes: dice.some(faulty),
    share: dice.pick([0.2, 1]),
  }),
  ({ dice, faulty }, span) => ({
    ...span,
    do: 'replay',
    nodes: dice.some(faulty),
    share: dice.pick([0.2, 1]),
  }),
]
