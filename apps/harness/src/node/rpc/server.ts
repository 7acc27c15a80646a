import { hash, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { type AddressInfo, isIP } from 'node:net'
import { pipeline } from 'node:stream/promises'
import { QuorateError } from '@quorate/engine-api/basics'
import { toJson } from '../../cli/output.js'
import { type Address, formatAddress } from '../../network/address.js'
import { type Account, Budget } from './budget.js'
import { CallQueue } from './call-queue.js'
import { answerBody, errorReply, type Responder } from './json-rpc.js'
import { awaitConnection, readBody } from './requests.js'

const maxConnections = 1024
const maxDownloads = 2
const idleTimeoutMs = 330_000

const httpStatuses: Readonly<Record<string, number>> = {
  'browser-refused': 403,
  'host-refused': 403,
  'not-found': 404,
  'request-too-large': 413,
  'rate-limited': 429,
  busy: 503,
}

/** Who is calling. */
export interface Caller {
  /** Whether the request carried the node's token. */
  readonly operator: boolean
}

/** What a node serves over HTTP. */
export interface Service {
  /** Names besides `localhost` by which the node may be called. */
  readonly hostNames: readonly string[]
  readonly token: string
  call(method: string, params: unknown, caller: Caller): unknown
  metrics(): Promise<{ contentType: string; text: string }>
  chain(): AsyncIterable<Uint8Array>
  /** Told of an error that is the node's fault and not the caller's. */
  failed(error: unknown): void
}

export interface RpcServer {
  readonly port: number
  close(): Promise<void>
}

/**
 * A browser sends `Origin` with every POST. A page that points its own name at this address can make a GET
 * without one, but then that name is in `Host`.
 */
function refuseWebPages({ headers }: IncomingMessage, { hostNames }: Service): void {
  if (headers.origin !== undefined) throw new QuorateError('browser-refused', 'web pages may not call a node')
  const host = (headers.host ?? 'localhost')
    .replace(/:\d+$/, '')
    .replace(/^\[|\]$/g, '')
    .toLowerCase()
  if (isIP(host) || host === 'localhost' || hostNames.some((name) => name.toLowerCase() === host)) return
  throw new QuorateError(
    'host-refused',
    'call the node by its IP address, or by its host in the network file',
  )
}

function hasToken({ headers }: IncomingMessage, token: string): boolean {
  const offered = /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? ''
  return timingSafeEqual(hash('sha256', offered.toLowerCase(), 'buffer'), hash('sha256', token, 'buffer'))
}

function sendJson(response: ServerResponse, status: number, reply: string): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(reply)
}

function refusalOf(error: unknown, service: Service): QuorateError {
  if (error instanceof QuorateError) return error
  service.failed(error)
  return new QuorateError('internal-error', 'the node failed to answer; its log has the cause')
}

function responder(service: Service, caller: Caller, account: Account, queue: CallQueue): Responder {
  const encode = (result: unknown): string => {
    const text = toJson(result) ?? 'null'
    account.addResult(text.length)
    return text
  }
  return {
    // The request itself was counted as one call.
    admitBatch: (calls) => account.admitCalls(calls - 1),
    answer: (method, params) =>
      queue
        .run(() => {
          account.requireRoom()
          const result = service.call(method, params, caller)
          // At once where possible, so that the next call finds this one counted.
          return result instanceof Promise ? result.then(encode) : encode(result)
        })
        .catch((error: unknown) => Promise.reject(refusalOf(error, service))),
  }
}

type Route = (request: IncomingMessage, response: ServerResponse, account: Account) => Promise<void>

function router(service: Service, queue: CallQueue): Route {
  let downloads = 0
  return async (request, response, account) => {
    const route = `${request.method} ${request.url?.split('?')[0]}`
    if (route === 'POST /') {
      const caller = { operator: hasToken(request, service.token) }
      const body = await readBody(request, account)
      // Parsing a long body is work too.
      const reply = await queue.run(() => answerBody(body, responder(service, caller, account, queue)))
      if (reply) sendJson(response, 200, reply)
      else response.writeHead(204).end()
    } else if (route === 'GET /metrics') {
      const { contentType, text } = await service.metrics()
      response.writeHead(200, { 'content-type': contentType }).end(text)
    } else if (route === 'GET /chain') {
      if (downloads === maxDownloads) throw new QuorateError('busy', `${maxDownloads} exports are under way`)
      downloads++
      response.setHeader('content-type', 'application/octet-stream')
      await pipeline(service.chain(), response)
        .catch((error: NodeJS.ErrnoException) => {
          // The caller sees only a broken connection, so the log must have the cause.
          if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') service.failed(error)
        })
        .finally(() => downloads--)
    } else {
      throw new QuorateError('not-found', 'this node serves POST /, GET /metrics and GET /chain')
    }
  }
}

function handler(
  service: Service,
  now: () => number,
): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  const route = router(service, new CallQueue(now))
  const budget = new Budget(now)
  return async (request, response) => {
    refuseWebPages(request, service)
    await awaitConnection(request, response)
    if (request.socket.destroyed) return
    const closed = new Promise((resolve) => response.once('close', resolve))
    const account = budget.open()
    try {
      account.admitCalls(1)
      await route(request, response, account)
      await closed
    } finally {
      account.close()
    }
  }
}

/** Serves JSON-RPC, metrics and the chain. `now` is a clock in milliseconds that never goes back. */
export async function serveRpc(
  address: Address,
  service: Service,
  now: () => number = () => performance.now(),
): Promise<RpcServer> {
  const handle = handler(service, now)
  const server = createServer({ requestTimeout: 60_000, keepAliveTimeout: 60_000 }, (request, response) => {
    handle(request, response).catch((error: unknown) => {
      if (response.headersSent || response.destroyed) return response.destroy()
      const refusal = refusalOf(error, service)
      return sendJson(response, httpStatuses[refusal.code] ?? 500, errorReply(refusal))
    })
  })
  server.maxConnections = maxConnections
  server.timeout = idleTimeoutMs
  try {
    await once(server.listen(address.port, address.host), 'listening')
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException
    throw new QuorateError('cannot-listen', `cannot listen for RPC on ${formatAddress(address)}: ${code}`, {
      cause,
    })
  }
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}
