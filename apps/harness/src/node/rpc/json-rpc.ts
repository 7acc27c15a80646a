import { QuorateError } from '@quorate/engine-api/basics'

const maxBatchCalls = 100
const maxNesting = 64

/** JSON-RPC 2.0's own codes. Any other refusal is -32000, and `data.code` always names it. */
const errorNumbers: Readonly<Record<string, number>> = {
  'not-json': -32700,
  'bad-request': -32600,
  'unknown-method': -32601,
  'bad-params': -32602,
  'internal-error': -32603,
}

/** Who answers the calls of one request. Each method refuses with a `QuorateError`. */
export interface Responder {
  /** Asked before any call of a batch runs. */
  admitBatch(calls: number): void
  /** The result of one call, as JSON. */
  answer(method: string, params: unknown): Promise<string>
}

/** The reply to a call that failed, as JSON. */
export function errorReply({ code, message }: QuorateError, id: unknown = null): string {
  const error = { code: errorNumbers[code] ?? -32000, message, data: { code } }
  return JSON.stringify({ jsonrpc: '2.0', id, error })
}

async function answerCall(call: unknown, responder: Responder): Promise<string | undefined> {
  const { jsonrpc, id, method, params } = (call ?? {}) as Record<string, unknown>
  const validId = id === undefined || id === null || typeof id === 'string' || typeof id === 'number'
  if (jsonrpc !== '2.0' || typeof method !== 'string' || !validId) {
    const expected = 'expected {"jsonrpc": "2.0", "id": 1, "method": "...", "params": ...}'
    return errorReply(new QuorateError('bad-request', expected), validId ? id : null)
  }
  const reply = await responder.answer(method, params).then(
    (result) => `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`,
    (error: QuorateError) => errorReply(error, id),
  )
  return id === undefined ? undefined : reply
}

/** `JSON.parse` has no limit of its own, and a method may walk its params by recursion. */
function isTooDeep(json: string): boolean {
  let depth = 0
  let quoted = false
  for (const [mark] of json.matchAll(/\\.|["[\]{}]/g)) {
    if (mark === '"') quoted = !quoted
    else if (quoted) continue
    else if (mark === ']' || mark === '}') depth--
    else if (++depth > maxNesting) return true
  }
  return false
}

/** The reply to a request's body as JSON, or `undefined` if it holds only notifications. */
export async function answerBody(body: string, responder: Responder): Promise<string | undefined> {
  if (isTooDeep(body)) {
    return errorReply(
      new QuorateError('bad-request', `a request is nested at most ${maxNesting} levels deep`),
    )
  }
  let request: unknown
  try {
    request = JSON.parse(body)
  } catch {
    return errorReply(new QuorateError('not-json', 'the request is not JSON'))
  }
  if (!Array.isArray(request)) return answerCall(request, responder)
  if (request.length === 0 || request.length > maxBatchCalls) {
    return errorReply(new QuorateError('bad-request', `a batch holds 1 to ${maxBatchCalls} calls`))
  }
  responder.admitBatch(request.length)
  const replies = (await Promise.all(request.map((call) => answerCall(call, responder)))).filter(Boolean)
  return replies.length > 0 ? `[${replies.join(',')}]` : undefined
}
