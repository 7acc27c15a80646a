import { type IncomingMessage, request } from 'node:http'
import { QuorateError } from '@quorate/engine-api/basics'
import { formatAddress, loopback, parseAddress } from '../../network/address.js'

const maxResponseBytes = 64 << 20
const defaultRpcPort = 17_331

/** How to make one call. */
export interface CallOptions {
  /** For operator commands: the contents of the node's token file. */
  readonly token?: string
  /** How long the node may stay silent. */
  readonly timeoutMs?: number
}

interface Reply {
  readonly result?: unknown
  readonly error?: { readonly message?: unknown; readonly data?: { readonly code?: unknown } }
}

function unreachable(address: string, cause: unknown): QuorateError {
  if (cause instanceof QuorateError) return cause
  const { code, message } = cause as NodeJS.ErrnoException
  const reason = code === 'ECONNREFUSED' ? 'no node is listening there' : message
  return new QuorateError('rpc-unreachable', `cannot reach ${address}: ${reason}`, { cause })
}

function send(
  address: string,
  path: string,
  body: string | undefined,
  { token, timeoutMs = 120_000 }: CallOptions,
): Promise<IncomingMessage> {
  const target = parseAddress(address.replace(/^http:\/\/|\/$/gi, ''), {
    host: loopback,
    port: defaultRpcPort,
  })
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) }
  return new Promise((resolve, reject) => {
    const options = { method: body === undefined ? 'GET' : 'POST', headers, timeout: timeoutMs }
    const call = request(`http://${formatAddress(target)}${path}`, options, resolve)
    call.on('timeout', () => call.destroy(new Error(`no answer in ${timeoutMs} ms`)))
    call.on('error', reject).end(body)
  })
}

async function readReply(response: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length
    if (size > maxResponseBytes) throw new Error(`its answer is longer than ${maxResponseBytes} bytes`)
    chunks.push(chunk)
  }
  const notJsonRpc = new Error(`it answered with HTTP ${response.statusCode} and no JSON-RPC`)
  let reply: Reply | null = null
  try {
    reply = JSON.parse(Buffer.concat(chunks).toString())
  } catch {
    throw notJsonRpc
  }
  if (reply?.error) {
    throw new QuorateError(String(reply.error.data?.code ?? 'rpc-error'), String(reply.error.message))
  }
  if (reply?.result === undefined) throw notJsonRpc
  return reply.result
}

/** Calls a node at `HOST:PORT` or its URL. A refusal is thrown with the node's code. The result is unchecked. */
export async function callNode<R = unknown>(
  address: string,
  method: string,
  params?: unknown,
  options: CallOptions = {},
): Promise<R> {
  try {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })
    return (await readReply(await send(address, '/', body, options))) as R
  } catch (error) {
    throw unreachable(address, error)
  }
}

/** The bytes of a running node's chain file. */
export async function* downloadChain(address: string): AsyncGenerator<Uint8Array> {
  try {
    const response = await send(address, '/chain', undefined, {})
    if (response.statusCode === 200) yield* response
    else await readReply(response)
  } catch (error) {
    throw unreachable(address, error)
  }
}
