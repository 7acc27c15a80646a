import { request } from 'node:http'
import { fileURLToPath } from 'node:url'
import { createPublicClient, http } from 'viem'
import { expect, test } from 'vitest'
import { callNode } from '../../src/node/rpc/client.js'
import { createCluster, until } from './cluster.js'

const keyValue = fileURLToPath(new URL('../../../../examples/key-value/key-value.js', import.meta.url))
const refusal = (code) => expect.objectContaining({ code })
const statusCall = { jsonrpc: '2.0', id: 1, method: 'quorate_status' }

function exchange(node, { body = undefined, path = '/', headers = {} }) {
  return new Promise((resolve, reject) => {
    const call = request(
      `http://${node.rpc}${path}`,
      { method: body ? 'POST' : 'GET', headers },
      async (response) => {
        resolve({ status: response.statusCode, text: Buffer.concat(await response.toArray()).toString() })
      },
    )
    call.on('error', reject).end(typeof body === 'object' ? JSON.stringify(body) : body)
  })
}

test('a transaction is applied by the application, waited for, and found in its block', async () => {
  const node = await (
    await createCluster('admission', { nodes: 1, init: ['--application', keyValue] })
  ).start(0)
  const receipt = await node.call('quorate_submit', { text: 'colour=green', wait: 'final' })
  expect(receipt.status).toBe('final')
  expect(await node.call('kv_get', { key: 'colour' })).toEqual({ value: 'green' })
  expect(await node.call('quorate_block', [{ height: receipt.height }])).toMatchObject({
    id: receipt.block,
    final: true,
    transactions: [receipt.id],
  })
  expect(await node.call('quorate_block', { height: 1e9 })).toBeNull()
  expect(await node.call('quorate_transaction', { id: '0x00' })).toEqual({ id: '0x00', status: 'unknown' })
  for (const [code, method, params] of [
    ['transaction-refused', 'quorate_submit', { text: 'not a write' }],
    ['transaction-expiry', 'quorate_submit', { text: 'a=1', expiresAtMs: 1 }],
    ['bad-params', 'quorate_submit', { body: '0xzz' }],
    ['bad-params', 'quorate_submit', { text: 'a=1', body: '00' }],
    ['wait-timeout', 'quorate_transaction', { id: '0x00', wait: 'included', timeoutMs: 1 }],
    ['not-a-note', 'quorate_offer', { message: (await node.call('quorate_block')).bytes }],
    ['unknown-method', 'constructor', undefined],
  ]) {
    await expect(node.call(method, params), code).rejects.toThrow(refusal(code))
  }
  const { text } = await exchange(node, { path: '/metrics' })
  expect(text).toMatch(/^quorate_applied_transactions_total 1$/m)
  expect(text).toMatch(/^quorate_final_height [1-9]/m)
})

test('viem reads a Clique node, commands need the token, and web pages are refused', async () => {
  const node = await (await createCluster('clique', { nodes: 1 })).start(0)
  const client = createPublicClient({ transport: http(`http://${node.rpc}`, { batch: true }), cacheTime: 0 })
  await until('a block is sealed', async () => (await client.getBlockNumber()) > 0n)
  expect((await client.getBlock({ blockNumber: 1n })).hash).toBe(
    (await node.call('quorate_block', { height: 1 })).id,
  )

  const vote = [`0x${'11'.repeat(20)}`, false]
  for (const token of [undefined, '0'.repeat(64)]) {
    await expect(callNode(node.rpc, 'clique_propose', vote, { token })).rejects.toThrow(
      refusal('token-required'),
    )
  }
  expect(await node.call('clique_proposals')).toEqual({})
  await node.command('clique_propose', vote)
  expect(await node.call('clique_proposals')).toEqual({ [vote[0]]: false })

  const statuses = [
    [200, { body: statusCall, headers: { host: 'localhost:1' } }],
    [403, { body: statusCall, headers: { origin: 'http://localhost' } }],
    [403, { path: '/metrics', headers: { host: 'rebound.example' } }],
    [413, { body: ' '.repeat(2 ** 22 + 1) }],
    [404, { path: '/' }],
    [204, { body: { ...statusCall, id: undefined } }],
  ]
  for (const [status, call] of statuses) expect((await exchange(node, call)).status).toBe(status)
  const errorOf = async (body) => JSON.parse((await exchange(node, { body })).text).error?.code
  const bodies = [
    '{',
    'null',
    [],
    Array(100).fill(statusCall),
    Array(101).fill(statusCall),
    { ...statusCall, method: 'x' },
  ]
  expect(await Promise.all(bodies.map(errorOf))).toEqual([-32700, -32600, -32600, undefined, -32600, -32601])
})
