import type { ConsensusEngine, Header, Types } from '@quorate/engine-api'
import {
  formatDuration,
  type NodeName,
  type Observation,
  parseDuration,
  type RunResult,
  type ScenarioStep,
} from '@quorate/engine-api/simulator'
import { toJson } from '../cli/output.js'
import { formatStep } from './write.js'

/** One thing that happened, with every node that it happened to at about that time. */
export interface TraceLine {
  readonly atMs: number
  readonly nodes: NodeName[]
  readonly text: string
}

/** What to leave in a trace. */
export interface TraceOptions {
  /** Adds every note, boost and block that a node takes. */
  readonly verbose?: boolean
  /** Only this node's events. */
  readonly node?: string
}

/** The same event on several nodes within this time is one line. */
const togetherMs = 500
const maxLines = 200_000
const maxNodesShown = 10
const maxFieldsLength = 200

function nameBlock({ height, id }: Header): string {
  return `${height} (${id.slice(0, 10)})`
}

function shorten(text: string): string {
  return text.replace(/\b((?:0x)?[0-9a-f]{8})[0-9a-f]{24,}\b/g, '$1')
}

/** Turns the events of a simulation into a story. */
export class Trace {
  /** Describes notes. It exists only once the simulation does, which is before the first of them. */
  engine: ConsensusEngine | undefined
  readonly #options: TraceOptions
  readonly #lines: TraceLine[] = []
  readonly #latest = new Map<string, TraceLine>()

  constructor(options: TraceOptions) {
    this.#options = options
  }

  observe({ atMs, node, event }: Observation): void {
    if (this.#lines.length >= maxLines || (this.#options.node ?? String(node)) !== String(node)) return
    const text = this.#describe(event)
    if (text === undefined) return
    const latest = this.#latest.get(text)
    if (latest && atMs - latest.atMs <= togetherMs) {
      if (!latest.nodes.includes(node)) latest.nodes.push(node)
      return
    }
    const line = { atMs, nodes: [node], text: shorten(text) }
    this.#latest.set(text, line)
    this.#lines.push(line)
    if (this.#lines.length === maxLines) this.#lines.push({ atMs, nodes: [], text: 'the rest is not traced' })
  }

  /** The nodes' events in order of time, with the steps, the ends of faults and the findings among them. */
  finish(steps: readonly ScenarioStep[], result: RunResult): TraceLine[] {
    const aside = (atMs: number, text: string): TraceLine => ({ atMs, nodes: [], text })
    return [
      ...steps.map((step) => aside(parseDuration(step.at ?? 0), `>> ${formatStep(step)}`)),
      ...result.faults.flatMap(({ kind, fromMs, toMs }) =>
        toMs === undefined || kind === 'crash' || kind === 'join'
          ? []
          : aside(toMs, `>> the ${kind} of ${formatDuration(fromMs)} ends`),
      ),
      ...this.#lines,
      ...[...result.violations, ...result.outsideAssumptions].map(({ atMs, node, code, detail }) => ({
        atMs,
        nodes: node === undefined ? [] : [node],
        text: `!! ${code}: ${shorten(detail)}`,
      })),
    ].sort((left, right) => left.atMs - right.atMs)
  }

  #describe(event: Observation<Types>['event']): string | undefined {
    const { verbose } = this.#options
    switch (event.kind) {
      case 'head': {
        const head = event.applied.at(-1)?.entry
        const undone = event.reverted.length > 0 ? `, giving up ${event.reverted.length}` : ''
        return head && `head ${nameBlock(head.header)}${head.final ? ', final' : ''}${undone}`
      }
      case 'block':
        return verbose ? `block ${nameBlock(event.entry.header)} by ${event.entry.author}` : undefined
      case 'note':
        return verbose ? this.#describeNote(event.bytes) : undefined
      case 'boost':
        return verbose ? `boost of ${event.weight} for ${event.block}` : undefined
      case 'tally': {
        const certified = event.certificateBytes !== undefined
        if (certified && !verbose) return `election ${event.election} is certified`
        return `election ${event.election} has ${event.weight}, and its quorum is ${event.quorum}`
      }
      case 'report':
        return `reports ${event.code}${event.detail ? `: ${event.detail}` : ''}`
      case 'refused':
        return `refuses a message of node ${event.from ?? 'itself'} as ${event.refusal.code}`
      case 'halted':
        return `halts: ${event.detail}`
      case 'started':
        return 'starts'
      case 'stopped':
        return 'stops'
      default:
        return undefined
    }
  }

  #describeNote(bytes: Uint8Array): string | undefined {
    const wire = this.engine?.decode(bytes)
    const note = wire?.ok ? this.engine?.describe(wire.value) : undefined
    return note && `${note.kind} ${shorten(toJson(note.fields ?? {})).slice(0, maxFieldsLength)}`
  }
}

/** A trace in three columns: seconds since genesis, nodes and event. */
export function formatTrace(lines: readonly TraceLine[]): string[] {
  const rows = lines.map(({ atMs, nodes, text }) => ({
    time: (atMs / 1000).toFixed(3),
    nodes:
      nodes.length > maxNodesShown
        ? `${nodes.length} nodes`
        : nodes
            .toSorted((left, right) => Number.parseInt(`${left}`, 10) - Number.parseInt(`${right}`, 10))
            .join(' '),
    text: text.replaceAll('\n', ' '),
  }))
  const all = [{ time: 'Time (s)', nodes: 'Nodes', text: 'Event' }, ...rows]
  const width = all.reduce((widest, { nodes }) => Math.max(widest, nodes.length), 0)
  return all.map(({ time, nodes, text }) => `${time.padStart(9)}  ${nodes.padEnd(width)}  ${text}`)
}
