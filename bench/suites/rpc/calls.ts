// Times a call to a node against a bare HTTP server that exchanges the same request and reply.
import { once } from 'node:events'
import { createServer, type IncomingMessage, request } from 'node:http'
import type { AddressInfo } from 'node:net'
import { assert } from '@quorate/engine-api/basics'
import { costRatio, interleave, type Row, type Trial } from '../../measure.js'

/** A JSON-RPC request to post, or a path to get. */
export type Call = object | string

/** By the row's name, what makes its next call. */
export type Calls = Readonly<Record<string, () => Call>>

const roundMs = 25
const maxCallsPerRound = 100

export function call(method: string, params?: unknown): object {
  return { jsonrpc: '2.0', id: 1, method, params }
}

async function bodyOf(message: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = []
  message.on('data', (chunk: Buffer) => chunks.push(chunk))
  await once(message, 'end')
  return Buffer.concat(chunks)
}

/** Encodes a call now, and returns what sends it. A refusal, even of one item, throws. */
function prepare(address: string, made: Call): () => Promise<Buffer> {
  const [method, path, body] = typeof made === 'string' ? ['GET', made] : ['POST', '/', JSON.stringify(made)]
  return async () => {
    const [response] = await once(request(`http://${address}${path}`, { method }).end(body), 'response')
    const reply = await bodyOf(response)
    if (reply.includes('"code":')) throw new Error(`the node refused: ${reply.subarray(0, 300)}`)
    return reply
  }
}

/** A server that parses each request and writes out the same answer: as JSON, unless it is bytes. */
async function serveBare(answer: unknown): Promise<{ address: string; close(): void }> {
  const server = createServer(async (message, response) => {
    if (message.method === 'POST') JSON.parse((await bodyOf(message)).toString())
    response.end(answer instanceof Uint8Array ? answer : JSON.stringify(answer))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  return { address: `127.0.0.1:${port}`, close: () => server.close().closeAllConnections() }
}

/** One call at a time over a connection that stays open, with client and server in this process. */
export async function callRow(name: string, address: string, next: () => Call): Promise<Row> {
  const sample = next()
  const startMs = performance.now()
  const reply = await prepare(address, sample)()
  const count = Math.min(maxCallsPerRound, Math.ceil(roundMs / (performance.now() - startMs)))
  const answer = typeof sample === 'string' ? reply : JSON.parse(reply.toString())
  assert(answer.result !== null, `${name} finds what it asks for`)
  const bare = await serveBare(answer)
  const calling =
    (target: string, make: () => Call): Trial =>
    () => {
      const sends = Array.from({ length: count }, () => prepare(target, make()))
      return async () => {
        for (const send of sends) await send()
      }
    }
  const times = await interleave(
    { ours: calling(address, next), baseline: calling(bare.address, () => sample) },
    3,
  )
  bare.close()
  return costRatio({
    name: `RPC: ${name}`,
    ours: times.ours / count,
    baseline: times.baseline / count,
    against: `bare HTTP, a reply of ${reply.length.toLocaleString('en-US')} bytes`,
  })
}
