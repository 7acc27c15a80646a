import type { NodeEvent, NodeStatus, Types } from '@quorate/engine-api'
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client'

/** A node's Prometheus metrics. */
export class Metrics {
  readonly #registry = new Registry()
  readonly #blocks = this.#counter('blocks_total', 'Valid blocks received, on any fork.')
  readonly #notes = this.#counter('notes_total', 'Votes and other notes verified.')
  readonly #applied = this.#counter(
    'applied_transactions_total',
    "Transactions that joined the head's chain.",
  )
  readonly #reverted = this.#counter('reverted_blocks_total', "Blocks that left the head's chain.")
  readonly #reports = this.#counter('reports_total', "The engine's and the node's reports.", 'code')
  readonly #dropped = this.#counter('dropped_peers_total', 'Peers dropped or turned away.', 'code')
  readonly #height = this.#gauge('head_height', 'The height of the head.')
  readonly #headTime = this.#gauge('head_timestamp_seconds', 'The time of the head.')
  readonly #finalHeight = this.#gauge('final_height', 'The height up to which no block can be replaced.')
  readonly #peers = this.#gauge('peers', 'Connected peers.')
  readonly #halted = this.#gauge('halted', '1 if two conflicting blocks are final.')
  readonly #queues = this.#gauge('queue_length', "The length of each of the node's queues.", 'queue')

  constructor() {
    collectDefaultMetrics({ register: this.#registry, eventLoopMonitoringPrecision: 100 })
  }

  count(event: NodeEvent<Types>): void {
    if (event.kind === 'block') this.#blocks.inc()
    else if (event.kind === 'note') this.#notes.inc()
    else if (event.kind === 'report') this.#reports.inc({ code: event.code })
    else if (event.kind === 'head') {
      if (event.reverted.length > 0) this.#reverted.inc(event.reverted.length)
      for (const { transactions } of event.applied) this.#applied.inc(transactions.length)
    }
  }

  countDroppedPeer(code: string): void {
    this.#dropped.inc({ code })
  }

  async render({
    head,
    anchor,
    peers,
    halted,
    queues,
  }: NodeStatus): Promise<{ contentType: string; text: string }> {
    this.#height.set(Number(head.height))
    this.#headTime.set(head.timeMs / 1000)
    this.#finalHeight.set(Number(anchor.height))
    this.#peers.set(peers)
    this.#halted.set(Number(halted))
    for (const [queue, length] of Object.entries(queues)) this.#queues.set({ queue }, length)
    return { contentType: this.#registry.contentType, text: await this.#registry.metrics() }
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: `quorate_${name}`, help, labelNames, registers: [this.#registry] })
  }

  #gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name: `quorate_${name}`, help, labelNames, registers: [this.#registry] })
  }
}
