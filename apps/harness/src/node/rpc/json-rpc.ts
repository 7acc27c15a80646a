import { QuorateError } from '@quorate/engine-api/basics'

const maxBatchCalls = 100

/** JSON-RPC 2.0's own codes. Any other refusal is -32000, and `data.code` always names it. */
const errorNumbers: Readonly<Record<string, number>> = {
  'not-json': -32700,
  'bad-request': -32600,
  'unknown-method': -32601,
  'bad-params': -32602,
  'internal-error': -32603,
}

/** Answers one call, or throws a `QuorateError`. */
export type Dispatch = (method: string, params: unknown) => Promise<unknown>

/** The reply to a call that failed. */
export function errorReply({ code, message }: QuorateError, id: unknown = null): object {
  return { jsonrpc: '2.0', id, error: { code: errorNumbers[code] ?? -32000, message, data: { code } } }
}

async function answerCall(call: unknown, dispatch: Dispatch): Promise<object | undefined> {
  const { jsonrpc, id, method, params } = (call ?? {}) as Record<string, unknown>
  const validId = id === undefined || id === null || typeof id === 'string' || typeof id === 'number'
  if (jsonrpc !== '2.0' || typeof method !== 'string' || !validId) {
    const expected = 'expected {"jsonrpc": "2.0", "id": 1, "method": "...", "params": ...}'
    return errorReply(new QuorateError('bad-request', expected), validId ? id : null)
  }
  const reply = await dispatch(method, params).then(
    (result) => ({ jsonrpc: '2.0', id, result: result ?? null }),
    (error: QuorateError) => errorReply(error, id),
  )
  return id === undefined ? undefined : reply
}

/** The reply to a request's body, or `undefined` if it holds only notifications. */
export async function answerBody(body: string, dispatch: Dispatch): Promise<object | undefined> {
  let request: unknown
  try {
    request = JSON.parse(body)
  } catch {
    return errorReply(new QuorateError('not-json', 'the request is not JSON'))
  }
  if (!Array.isArray(request)) return answerCall(request, dispatch)
  if (request.length === 0 || request.length > maxBatchCalls) {
    return errorReply(new QuorateError('bad-request', `a batch holds 1 to ${maxBatchCalls} calls`))
  }
  const replies = (await Promise.all(request.map((call) => answerCall(call, dispatch)))).filter(Boolean)
  return replies.length > 0 ? replies : undefined
}
