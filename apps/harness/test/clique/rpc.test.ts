import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { headerToJson } from '@quorate/clique'
import { expect, onTestFinished, test } from 'vitest'
import { runAudit } from '../../src/clique/run-audit.js'
import { cliqueIn, genesis, grow } from './inputs.js'

const chain = grow(genesis('ABC'), 'B C A '.repeat(50))
const valid = { valid: true, headHash: chain.at(-1).header.hash }

function answer({ id, method, params }, blocks = chain) {
  const found =
    method === 'eth_getBlockByHash'
      ? blocks.find(({ header }) => header.hash === params[0])
      : blocks[Number(params[0])]
  return {
    jsonrpc: '2.0',
    id,
    result:
      method === 'eth_blockNumber'
        ? `0x${(chain.length - 1).toString(16)}`
        : found
          ? headerToJson(found.header)
          : null,
  }
}

/** A node on loopback. `misbehave` may give a status or a reply in place of the right one, or `'hang'`. */
async function serve(misbehave = () => undefined) {
  const requests = []
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => [])
    requests.push({ body, headers: request.headers })
    const reply =
      misbehave(body, requests.length) ??
      (Array.isArray(body) ? body.map((call) => answer(call)).reverse() : answer(body))
    if (typeof reply === 'number') response.writeHead(reply).end()
    else if (reply !== 'hang') response.end(JSON.stringify(reply))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${server.address().port}`, requests }
}

const audit = async (url, rpc = {}) =>
  (
    await runAudit([url], {
      rules: { period: 5 },
      bodies: false,
      threads: 1,
      rpc: { timeoutMs: 60_000, retries: 2, ...rpc },
    })
  ).finish().report

test('a node is read in batches, whatever the order of its replies', async () => {
  const { url, requests } = await serve()
  expect((await cliqueIn({}, `audit ${url} --period 5 --json`)).json()).toMatchObject(valid)
  expect(requests).toHaveLength(3)
})

test.each([
  ['an error', { jsonrpc: '2.0', id: null, error: { code: -32600, message: 'too many calls' } }],
  ['status 413', 413],
])('batches shrink when a node refuses them with %s', async (_name, refusal) => {
  const { url } = await serve((body) => (body.length > 10 ? refusal : undefined))
  expect(await audit(url, { retries: 0 })).toMatchObject(valid)
})

test('a request is repeated as often as allowed, and no more', async () => {
  const flaky = () => serve((_body, count) => [429, 503][count - 1])
  expect(await audit((await flaky()).url)).toMatchObject(valid)
  await expect(audit((await flaky()).url, { retries: 1 })).rejects.toThrow(
    'eth_blockNumber failed: HTTP status 503',
  )
})

test('a silent node times out', async () => {
  const { url } = await serve(() => 'hang')
  await expect(audit(url, { timeoutMs: 50, retries: 1 })).rejects.toThrow('no reply within 50 ms')
})

test('a failure part-way names the last good block', async () => {
  const { url } = await serve((body) => (body[0]?.params[0] === '0x64' ? 403 : undefined))
  await expect(audit(url)).rejects.toThrow(/HTTP status 403.*The last good block is 99 /)
})

test('a reorg during the reading is followed', async () => {
  const old = [...chain.slice(0, 97), ...grow(chain[96], 'C B A').slice(1)]
  const { url } = await serve((body) =>
    body[0]?.params[0] === '0x0' ? body.map((call) => answer(call, old)) : undefined,
  )
  expect(await audit(url)).toMatchObject({ ...valid, sideBlocks: 3 })
})

test("a URL's password is sent, and neither it nor the path is shown", async () => {
  const { url, requests } = await serve(() => 401)
  const { message } = await audit(`${url.replace('//', '//user:sesame@')}/v3/sesame`).catch((error) => error)
  expect(message).toBe(`${url}: eth_blockNumber failed: HTTP status 401`)
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([`Basic ${btoa('user:sesame')}`])
})

test('a password may hold a percent sign', async () => {
  const { url, requests } = await serve()
  expect(await audit(url.replace('//', '//user:100%25%z@'))).toMatchObject(valid)
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa('user:100%%z')}`)
})

test.each([
  'htp://user:sesame@127.0.0.1',
  'ws://127.0.0.1/sesame',
  '127.0.0.1:8545/sesame',
  'http://user:sesame@',
])('%s is refused without being shown', async (url) => {
  const { code, message } = await audit(url).catch((error) => error)
  expect([code, message.includes('sesame')]).toEqual(['bad-url', false])
})

test.each([
  ['the node had no such block', () => null],
  ['the node answered with block 149', () => headerToJson(chain[149].header)],
  ['the node gave no hash', (block) => ({ ...block, hash: undefined })],
])('a wrong last answer is reported as "%s", after the blocks before it', async (cause, change) => {
  const { url } = await serve((body) =>
    Array.isArray(body)
      ? body
          .map((call) => answer(call))
          .map((reply) =>
            reply.result.number === '0x96' ? { ...reply, result: change(reply.result) } : reply,
          )
      : undefined,
  )
  await expect(audit(url)).rejects.toThrow(`block 150: ${cause}. The last good block is 149 `)
})
