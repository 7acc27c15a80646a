import {
  type Crypto,
  encodeTransaction,
  type Header,
  type Id,
  type Node,
  type Peer,
  QuorateError,
  toId,
  unwrap,
  type Verdict,
} from '@quorate/engine-api'
import type { Network } from '../../network/load.js'
import type { ProcessHost } from '../host.js'
import type { Progress } from '../progress.js'
import {
  blockParams,
  offerParams,
  readParams,
  submitManyParams,
  submitParams,
  transactionParams,
} from './params.js'
import type { Caller } from './server.js'

const defaultLifetimeMs = 600_000

/** The answer to `quorate_status`. */
export interface NodeStatus {
  readonly name: string
  readonly engine: string
  readonly genesis: Id
  readonly crypto: Crypto
  readonly peerId: Peer
  /** Null on a node that only follows. */
  readonly signer: Id | null
  readonly height: number
  readonly head: Id
  readonly timeMs: number
  readonly weight: string
  /** The newest block that this node can no longer replace or lose. */
  readonly final: { readonly height: number; readonly id: Id }
  readonly halted: boolean
  readonly peers: readonly Peer[]
  readonly queues: Readonly<Record<string, number>>
}

/** What the methods answer from. */
export interface Subject {
  readonly network: Network
  readonly node: Node
  readonly host: ProcessHost
  readonly progress: Progress
  readonly peerId: Peer
  readonly signer: Id | undefined
  peers(): readonly Peer[]
}

/** Lets a call change the node. A refusal goes to the caller, and any other error stops the node. */
function change<V>({ host }: Subject, call: () => V): V {
  try {
    return call()
  } catch (error) {
    if (!(error instanceof QuorateError) || error.code === 'store-corrupt') host.fail(error)
    throw error
  }
}

function status({ network, node, progress, peerId, signer, peers }: Subject): NodeStatus {
  const { head, weight, halted, queues } = node.status()
  return {
    name: network.file.name,
    engine: network.identity.engine,
    genesis: network.identity.genesis,
    crypto: network.engine.crypto,
    peerId,
    signer: signer ?? null,
    height: Number(head.height),
    head: head.id,
    timeMs: head.timeMs,
    weight: weight.toString(),
    final: { height: Number(progress.final.height), id: progress.final.id },
    halted,
    peers: peers(),
    queues,
  }
}

function block({ network: { engine }, node, progress }: Subject, params: unknown): object | null {
  const { height, id } = readParams(blockParams, params)
  const wanted = id ?? (height === undefined ? node.chain.head.header.id : BigInt(height))
  const summary = ({ id, parent, height, timeMs }: Header): object => ({
    id,
    parent,
    height: Number(height),
    timeMs,
    final: height <= progress.final.height,
    transactions: node.transactionsAt(height),
  })
  const { header } = engine.genesis
  if (wanted === header.id || wanted === header.height) return summary(header)
  const bytes = node.chain.stored(wanted)
  const decoded = bytes && engine.decode(bytes)
  if (!bytes || !decoded?.ok || decoded.value.kind !== 'block') return null
  return {
    ...summary(decoded.value.header),
    fields: engine.describe(decoded.value).fields,
    bytes: toId(bytes),
  }
}

function submitBody(
  subject: Subject,
  body: Uint8Array,
  expiresAtMs = Date.now() + defaultLifetimeMs,
): Verdict<Id> {
  return change(subject, () => subject.node.submit(encodeTransaction(body, expiresAtMs)))
}

function submit(subject: Subject, params: unknown): unknown {
  const {
    text,
    body = new TextEncoder().encode(text),
    expiresAtMs,
    wait,
    timeoutMs,
  } = readParams(submitParams, params)
  const id = unwrap(submitBody(subject, body, expiresAtMs))
  return wait ? subject.progress.wait(id, wait, timeoutMs) : subject.progress.receipt(id)
}

function submitMany(subject: Subject, params: unknown): unknown {
  const { bodies, expiresAtMs } = readParams(submitManyParams, params)
  return bodies.map((body) => {
    const verdict = submitBody(subject, body, expiresAtMs)
    return verdict.ok ? { id: verdict.value } : { code: verdict.code, detail: verdict.detail }
  })
}

function transaction({ progress }: Subject, params: unknown): unknown {
  const { id, wait, timeoutMs } = readParams(transactionParams, params)
  return wait ? progress.wait(id, wait, timeoutMs) : progress.receipt(id)
}

function offer(subject: Subject, params: unknown): unknown {
  const { message } = readParams(offerParams, params)
  unwrap(change(subject, () => subject.node.offer(message)))
  return { accepted: true }
}

const ownMethods = new Map<string, (subject: Subject, params: unknown) => unknown>([
  ['quorate_status', status],
  ['quorate_block', block],
  ['quorate_submit', submit],
  ['quorate_submitMany', submitMany],
  ['quorate_transaction', transaction],
  ['quorate_offer', offer],
])

function isUnknownMethod(error: unknown): error is QuorateError {
  return error instanceof QuorateError && error.code === 'unknown-method'
}

function command(subject: Subject, method: string, params: unknown, caller: Caller, noQuery: Error): null {
  try {
    subject.network.engine.parseCommand(method, params)
  } catch (error) {
    if (isUnknownMethod(error)) {
      const commands = error.message
        .slice(error.message.lastIndexOf('allowed: '))
        .replace('allowed', 'commands')
      throw new QuorateError(
        error.code,
        `${noQuery.message}; ${commands}; on every node: ${[...ownMethods.keys()].join(', ')}`,
      )
    }
    if (caller.operator) throw error
  }
  if (!caller.operator) {
    throw new QuorateError(
      'token-required',
      `${method} is an operator's command; send the node's token as "Authorization: Bearer <token>"`,
    )
  }
  change(subject, () => subject.node.command(method, params))
  return null
}

/** Answers a node's own method, else a query of its application or engine, else an operator's command. */
export function callMethod(subject: Subject, method: string, params: unknown, caller: Caller): unknown {
  if (subject.host.stopped) throw new QuorateError('stopping', 'the node is stopping')
  const own = ownMethods.get(method)
  if (own) return own(subject, params)
  try {
    return subject.node.query(method, params)
  } catch (error) {
    if (!isUnknownMethod(error)) throw error
    return command(subject, method, params, caller, error)
  }
}
