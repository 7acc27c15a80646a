import { once } from 'node:events'
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Socket } from 'node:net'
import { QuorateError } from '@quorate/engine-api/basics'
import type { Account } from './budget.js'

const maxBodyBytes = 4 << 20
const maxPipelined = 64

const pipelined = new WeakMap<Socket, number>()

/**
 * Waits until the replies before this one on its connection are sent, which is for ever if that closes first.
 * Until then Node.js never reports the response closed, so nothing that it took would be given back.
 */
export async function awaitConnection({ socket }: IncomingMessage, response: ServerResponse): Promise<void> {
  if (response.socket) return
  const waiting = pipelined.get(socket) ?? 0
  if (waiting === maxPipelined) {
    throw new QuorateError('busy', `${maxPipelined} requests are waiting on this connection already`)
  }
  pipelined.set(socket, waiting + 1)
  await once(response, 'socket')
  pipelined.set(socket, (pipelined.get(socket) ?? 1) - 1)
}

function checkSize(size: number): void {
  if (size > maxBodyBytes)
    throw new QuorateError('request-too-large', `a request holds at most ${maxBodyBytes} bytes`)
}

/** The text of a request. The rest of a refused one is discarded, so that its sender can read the refusal. */
export async function readBody(request: IncomingMessage, account: Account): Promise<string> {
  checkSize(Number(request.headers['content-length'] ?? 0))
  const chunks: Buffer[] = []
  let size = 0
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      size += chunk.length
      checkSize(size)
      account.admitBytes(chunk.length)
      chunks.push(chunk)
    }
  } catch (cause) {
    request.resume()
    throw cause instanceof QuorateError
      ? cause
      : new QuorateError('bad-request', 'the request broke off', { cause })
  }
  return new TextDecoder().decode(Buffer.concat(chunks))
}
