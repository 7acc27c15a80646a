import querystring from 'node:querystring'
import { setTimeout as sleep } from 'node:timers/promises'
import { QuorateError } from '@quorate/engine-api/basics'

/** How patient to be with a node. */
export interface RpcOptions {
  readonly timeoutMs: number
  readonly retries: number
}

interface Reply {
  readonly id?: unknown
  readonly result?: unknown
  readonly error?: { readonly message?: unknown }
}

const maxReplyBytes = 64 << 20
const firstPauseMs = 100
const longestPauseMs = 10_000

/** A failure that the same request would meet again. */
class Refused extends Error {}
/** The node wants fewer calls at once. */
class BatchRefused extends Error {}

async function readBody(response: Response): Promise<unknown> {
  const chunks: Uint8Array[] = []
  let length = 0
  for await (const chunk of response.body ?? []) {
    length += chunk.length
    if (length > maxReplyBytes)
      throw new BatchRefused(`its reply is above the limit of ${maxReplyBytes} bytes`)
    chunks.push(chunk)
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString())
  } catch {
    throw new Error('its reply is not JSON')
  }
}

/** JSON-RPC over HTTP, in batches that shrink to what the node allows, with retries and a time-out. */
export class RpcClient {
  /** The URL without its path or user, which often hold an access key. */
  readonly name: string
  readonly #url: URL
  readonly #headers: Record<string, string> = { 'content-type': 'application/json' }
  readonly #options: RpcOptions
  readonly #closed = new AbortController()
  #batchSize = Number.POSITIVE_INFINITY

  constructor(address: string, options: RpcOptions) {
    if (!URL.canParse(address)) throw new QuorateError('bad-url', "a node's URL is malformed")
    const url = new URL(address)
    if (url.username || url.password) {
      // Unlike `decodeURIComponent`, this leaves a percent sign that starts no escape as it is.
      const user = querystring.unescape(`${url.username}:${url.password}`)
      this.#headers.authorization = `Basic ${Buffer.from(user).toString('base64')}`
      url.username = url.password = ''
    }
    this.name = url.origin
    this.#url = url
    this.#options = options
  }

  /** One result for each list of parameters, in order. */
  async call(method: string, calls: readonly (readonly unknown[])[]): Promise<unknown[]> {
    const results: unknown[] = []
    for (let failures = 0; results.length < calls.length; ) {
      const batch = calls.slice(results.length, results.length + this.#batchSize)
      try {
        results.push(...(await this.#post(method, batch)))
        failures = 0
      } catch (error) {
        if (error instanceof BatchRefused && batch.length > 1) this.#batchSize = batch.length >> 1
        else if (error instanceof Refused || failures === this.#options.retries)
          throw this.#failure(method, error as Error)
        else
          await sleep(Math.min(longestPauseMs, firstPauseMs * 2 ** failures++), undefined, {
            signal: this.#closed.signal,
          })
      }
    }
    return results
  }

  /** Abandons the requests that are under way. */
  close(): void {
    this.#closed.abort()
  }

  #failure(method: string, { name, message, cause }: Error): QuorateError {
    const reason =
      name === 'TimeoutError'
        ? `no reply within ${this.#options.timeoutMs} ms`
        : (cause as Error | undefined)?.message || message
    return new QuorateError('rpc-failed', `${this.name}: ${method} failed: ${reason}`)
  }

  async #post(method: string, batch: readonly (readonly unknown[])[]): Promise<unknown[]> {
    const requests = batch.map((params, id) => ({ jsonrpc: '2.0', id, method, params }))
    const timeout = AbortSignal.timeout(this.#options.timeoutMs)
    const response = await fetch(this.#url, {
      method: 'POST',
      headers: this.#headers,
      body: JSON.stringify(requests.length === 1 ? requests[0] : requests),
      redirect: 'manual',
      signal: AbortSignal.any([timeout, this.#closed.signal]),
    })
    if (!response.ok) {
      await response.body?.cancel()
      const { status } = response
      const Failure =
        status === 400 || status === 413 ? BatchRefused : status === 429 || status >= 500 ? Error : Refused
      throw new Failure(`HTTP status ${status}`)
    }
    const replies = new Map(
      [(await readBody(response)) as Reply | null].flat().map((reply) => [reply?.id, reply]),
    )
    // The combined signal holds this one only weakly, so it is kept in use until the body has come.
    timeout.throwIfAborted()
    return requests.map(({ id }) => {
      const reply = replies.get(id) ?? replies.get(null)
      if (reply?.result !== undefined) return reply.result
      const reason = String(reply?.error?.message ?? 'a call went unanswered').slice(0, 200)
      throw replies.size < requests.length || /batch|too large/i.test(reason)
        ? new BatchRefused(reason)
        : new Error(reason)
    })
  }
}
