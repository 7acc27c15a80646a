import { hash, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { type AddressInfo, isIP } from 'node:net'
import { pipeline } from 'node:stream/promises'
import { QuorateError } from '@quorate/engine-api/basics'
import { toJson } from '../../cli/output.js'
import { type Address, formatAddress } from '../../network/address.js'
import { answerBody, errorReply } from './json-rpc.js'

const maxBodyBytes = 4 << 20
const maxConnections = 1024
const maxDownloads = 2
const idleTimeoutMs = 330_000

const httpStatuses: Readonly<Record<string, number>> = {
  'browser-refused': 403,
  'host-refused': 403,
  'not-found': 404,
  'request-too-large': 413,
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

function readBody(request: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = []
    let size = 0
    request.on('data', (chunk: Buffer) => {
      size += chunk.length
      if (size <= maxBodyBytes) chunks.push(chunk)
      else reject(new QuorateError('request-too-large', `a request holds at most ${maxBodyBytes} bytes`))
    })
    request.on('end', () => resolve(new TextDecoder().decode(Buffer.concat(chunks))))
    request.on('error', (cause) =>
      reject(new QuorateError('bad-request', 'the request broke off', { cause })),
    )
  })
}

function sendJson(response: ServerResponse, status: number, reply: object): void {
  const text = toJson(reply)
  response.writeHead(status, { 'content-type': 'application/json' }).end(text)
}

function refusalOf(error: unknown, service: Service): QuorateError {
  if (error instanceof QuorateError) return error
  service.failed(error)
  return new QuorateError('internal-error', 'the node failed to answer; its log has the cause')
}

async function serveCalls(
  request: IncomingMessage,
  response: ServerResponse,
  service: Service,
): Promise<void> {
  const caller = { operator: hasToken(request, service.token) }
  const reply = await answerBody(await readBody(request), async (method, params) => {
    try {
      return await service.call(method, params, caller)
    } catch (error) {
      throw refusalOf(error, service)
    }
  })
  if (reply) sendJson(response, 200, reply)
  else response.writeHead(204).end()
}

function router(service: Service): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  let downloads = 0
  return async (request, response) => {
    refuseWebPages(request, service)
    const route = `${request.method} ${request.url?.split('?')[0]}`
    if (route === 'POST /') return serveCalls(request, response, service)
    if (route === 'GET /metrics') {
      const { contentType, text } = await service.metrics()
      response.writeHead(200, { 'content-type': contentType }).end(text)
    } else if (route === 'GET /chain') {
      if (downloads === maxDownloads) throw new QuorateError('busy', `${maxDownloads} exports are under way`)
      downloads++
      response.setHeader('content-type', 'application/octet-stream')
      await pipeline(service.chain(), response).finally(() => downloads--)
    } else {
      throw new QuorateError('not-found', 'this node serves POST /, GET /metrics and GET /chain')
    }
  }
}

/** Serves JSON-RPC, metrics and the chain. */
export async function serveRpc(address: Address, service: Service): Promise<RpcServer> {
  const route = router(service)
  const server = createServer({ requestTimeout: 60_000, keepAliveTimeout: 60_000 }, (request, response) => {
    route(request, response).catch((error: unknown) => {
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
