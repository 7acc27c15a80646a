import * as v from 'valibot'
import { maxTransactionLifetimeMs } from '../../chain/transaction.js'
import { amount, settingsObject, wholeNumber } from '../../settings.js'
import { durationFrom } from '../duration.js'

/** A node by its index from 0, or with a `b` after it the twin of that node. */
export type NodeName = number | `${number}b`

/** The most nodes in a simulation, twins apart. */
export const maxNodes = 5000

const node: v.GenericSchema<NodeName> = v.custom<NodeName>(
  (value) =>
    typeof value === 'number'
      ? Number.isInteger(value) && value >= 0
      : typeof value === 'string' && /^(0|[1-9]\d{0,3})b$/.test(value),
  (issue) => `expected a node such as 2, or its twin such as 2b, got ${issue.received}`,
)

const nodes: v.GenericSchema<NodeName | readonly NodeName[], NodeName[]> = v.pipe(
  v.custom<NodeName | readonly NodeName[]>(() => true),
  v.transform((value) => (Array.isArray(value) ? value : [value])),
  v.array(node),
  v.minLength(1, 'expected at least one node'),
)

function between(min: number, max: number): v.GenericSchema<number> {
  const message = (issue: v.BaseIssue<unknown>): string =>
    `expected a number from ${min} to ${max}, got ${issue.received}`
  return v.pipe(v.number(message), v.minValue(min, message), v.maxValue(max, message))
}

const share = between(0, 1)

const linkEntries = {
  latency: v.optional(durationFrom(1)),
  jitter: v.optional(durationFrom(0)),
  loss: v.optional(share),
  duplicate: v.optional(share),
  reorder: v.optional(share),
  bytesPerSecond: v.optional(wholeNumber(1)),
}

export const linkSchema = settingsObject(linkEntries)

/** The quality of a node's connections. `loss`, `duplicate` and `reorder` are shares of messages, 0 to 1. */
export type LinkOptions = v.InferInput<typeof linkSchema>

const loadEntries = {
  perSecond: between(0, 100_000),
  bytes: v.optional(wholeNumber(16, 65_536), 200),
  lifetime: v.optional(
    v.pipe(durationFrom(1), v.maxValue(maxTransactionLifetimeMs, 'expected at most 1h')),
    '30m',
  ),
  nodes: v.optional(nodes),
}

const instant = { at: v.optional(durationFrom(0), 0) }
const lasting = { ...instant, for: v.optional(durationFrom(1)) }
const selective = { ...lasting, nodes, to: v.optional(nodes) }

const variants = [
  settingsObject({ do: v.literal('load'), ...lasting, ...loadEntries }),
  settingsObject({ do: v.literal('link'), ...lasting, nodes: v.optional(nodes), ...linkEntries }),
  settingsObject({ do: v.literal('partition'), ...lasting, groups: v.pipe(v.array(nodes), v.minLength(1)) }),
  settingsObject({ do: v.literal('cut'), ...lasting, from: nodes, to: v.optional(nodes) }),
  settingsObject({ do: v.literal('heal'), ...instant }),
  settingsObject({ do: v.literal('skew'), ...lasting, nodes, by: durationFrom() }),
  settingsObject({
    do: v.literal('crash'),
    ...lasting,
    nodes,
    when: v.optional(v.picklist(['now', 'signing']), 'now'),
  }),
  settingsObject({ do: v.literal('restart'), ...instant, nodes }),
  settingsObject({ do: v.literal('join'), ...instant, nodes }),
  settingsObject({ do: v.literal('ambush'), ...instant, for: durationFrom(1), down: durationFrom(1) }),
  settingsObject({
    do: v.literal('command'),
    ...instant,
    node,
    method: v.string(),
    params: v.optional(v.unknown()),
  }),
  settingsObject({ do: v.literal('stake'), ...instant, node, stake: amount }),
  settingsObject({ do: v.literal('twin'), ...lasting, nodes }),
  settingsObject({ do: v.literal('silence'), ...selective }),
  settingsObject({ do: v.literal('withhold'), ...selective }),
  settingsObject({ do: v.literal('delay'), ...selective, by: durationFrom(1) }),
  settingsObject({ do: v.literal('corrupt'), ...lasting, nodes, share: v.optional(share, 1) }),
  settingsObject({ do: v.literal('replay'), ...lasting, nodes, share: v.optional(share, 1) }),
] as const

const actions = variants.map(({ entries }) => entries.do.literal).join(', ')

export const stepSchema = v.variant('do', variants, (issue) =>
  issue.expected === 'Object'
    ? `expected a step such as { at: 1m, do: heal }, got ${issue.received}`
    : `expected one of ${actions}, got ${issue.received}`,
)

/** One thing that happens to a network: `do` it `at` some time and, where that makes sense, `for` a while. */
export type ScenarioStep = v.InferInput<typeof stepSchema>

/** A step with its defaults filled in and its durations in milliseconds. */
export type Action<K extends string = string> = Extract<v.InferOutput<typeof stepSchema>, { do: K }>

/** Every node that an action names, with the key that holds it. */
export function namedNodes(action: Action): { key: string; name: NodeName }[] {
  return Object.entries(action)
    .filter(([key]) => ['node', 'nodes', 'groups', 'from', 'to'].includes(key))
    .flatMap(([key, names]) => [names ?? []].flat(2).map((name) => ({ key, name: name as NodeName })))
}
