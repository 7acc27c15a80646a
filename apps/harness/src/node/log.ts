import { digestId, maxMessageBytes, type NodeEvent, type Types, toId } from '@quorate/engine-api'
import { destination, type Logger, pino } from 'pino'

export type Log = Logger

/** Of blocks older than this, only one in so many is logged at the default level. */
const catchUpMs = 10_000
const catchUpLogBlocks = 1000n
/** A longer line is dropped, so this has room for the two blocks of a halt in hex. */
const maxBufferedBytes = 5 * maxMessageBytes

/** JSON lines, by default on standard error, each written before the node goes on. */
export function createLog(level: string, descriptor = 2): Log {
  const output = destination({ fd: descriptor, sync: true, maxLength: maxBufferedBytes })
  // A full disk or a closed pipe under the log is no reason to leave the network.
  output.on('error', () => undefined)
  return pino({ level, base: null, formatters: { level: (label) => ({ level: label }) } }, output)
}

function logHead(log: Log, { applied, reverted }: Extract<NodeEvent<Types>, { kind: 'head' }>): void {
  const { height = 0n, id, timeMs = Date.now() } = applied.at(-1)?.entry.header ?? {}
  const catchingUp = Date.now() - timeMs > catchUpMs && height % catchUpLogBlocks !== 0n
  const transactions = applied.reduce((total, block) => total + block.transactions.length, 0)
  log[catchingUp ? 'debug' : 'info']({ height, id, transactions, reverted: reverted.length }, 'head')
}

/** Logs what a node tells its host. */
export function logEvent(log: Log, event: NodeEvent<Types>): void {
  switch (event.kind) {
    case 'block':
      if (log.isLevelEnabled('trace'))
        log.trace({ id: event.entry.header.id, bytes: toId(event.bytes) }, 'block')
      break
    case 'note':
      if (log.isLevelEnabled('trace'))
        log.trace({ turn: event.turn, digest: digestId(event.bytes), from: event.from }, 'note')
      break
    case 'head':
      logHead(log, event)
      break
    case 'anchored':
      log.debug({ height: event.entry.header.height, id: event.entry.header.id }, 'final')
      break
    case 'report':
      log.warn({ code: event.code, detail: event.detail, evidence: event.evidence?.map(toId) }, 'report')
      break
    case 'refused':
      log.warn({ code: event.refusal.code, detail: event.refusal.detail, from: event.from }, 'refused')
      break
    case 'halted':
      log.error({ detail: event.detail, evidence: event.evidence.map(toId) }, 'halted')
      break
    default:
      log.debug(event, event.kind)
  }
}
