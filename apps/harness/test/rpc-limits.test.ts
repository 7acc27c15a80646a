import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { connect } from 'node:net'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { Progress } from '../src/node/progress.js'
import { Budget } from '../src/node/rpc/budget.js'
import { CallQueue } from '../src/node/rpc/call-queue.js'
import { callNode } from '../src/node/rpc/client.js'
import { readParams, submitManyParams } from '../src/node/rpc/params.js'
import { serveRpc } from '../src/node/rpc/server.js'

const mib = 2 ** 20
const patience = { timeout: 60_000 }
const refusal = (code) => expect.objectContaining({ code })
const callOf = (method, params = undefined) => ({ jsonrpc: '2.0', id: 1, method, params })
const codeOf = (reply) => reply.error?.data.code

/** A server whose clock stands still. `text` gives that many bytes of JSON, and `wait` ends on `release`. */
async function serve(overrides = {}) {
  const waiting = []
  const methods = {
    text: (length) => 'x'.repeat(length - 2),
    wait: () => new Promise((resolve) => waiting.push(resolve)),
  }
  const service = {
    hostNames: [],
    token: '',
    call: vi.fn((method, params) => methods[method]?.(params)),
    async *chain() {
      yield Buffer.alloc(mib)
    },
    failed: vi.fn(),
    ...overrides,
  }
  const server = await serveRpc({ host: '127.0.0.1', port: 0 }, service, () => 0)
  onTestFinished(() => server.close())
  const url = `http://127.0.0.1:${server.port}`
  const post = async (body) => {
    const response = await fetch(url, { method: 'POST', body: JSON.stringify(body) })
    return { status: response.status, reply: await response.json() }
  }
  const open = (text) => {
    const socket = connect(server.port, '127.0.0.1').on('error', () => {})
    onTestFinished(() => void socket.destroy())
    socket.write(text)
    return socket
  }
  const release = () => waiting.splice(0).map((resolve) => resolve())
  return { service, url, post, open, waiting, release }
}

/** Lets `spend` use the next server's budget before its first request does, in place of many callers. */
function useBudget(spend) {
  const spy = vi.spyOn(Budget.prototype, 'open').mockImplementation(function () {
    spy.mockRestore()
    spend(this)
    return this.open()
  })
}

function rawPost(call, headers = '') {
  const body = JSON.stringify(call)
  return `POST / HTTP/1.1\r\nHost: localhost\r\n${headers}Content-Length: ${body.length}\r\n\r\n${body}`
}

describe('the budget', () => {
  test.each([
    ['admitCalls', 100_000],
    ['admitBytes', 128 * mib],
  ])('%s takes a burst of eight seconds and then its rate, and a refusal costs nothing', (method, rate) => {
    let nowMs = 0
    const budget = new Budget(() => nowMs)
    const admit = (amount) => {
      const account = budget.open()
      account[method](amount)
      account.close()
    }
    for (let second = 0; second < 8; second++) admit(rate)
    expect(() => admit(1)).toThrow(refusal('rate-limited'))
    nowMs += 1000
    expect(() => admit(rate + 1)).toThrow(refusal('rate-limited'))
    admit(rate)
    expect(() => admit(1)).toThrow(refusal('rate-limited'))
  })

  test('results count against the rate of bytes', () => {
    const budget = new Budget(() => 0)
    const answer = (length) => {
      const account = budget.open()
      account.requireRoom()
      account.addResult(length)
      account.close()
    }
    answer(8 * 128 * mib)
    answer(1)
    expect(() => answer(1)).toThrow(refusal('rate-limited'))
  })

  test('requests, calls and results hold 256 MiB together, until they are closed', () => {
    const budget = new Budget(() => 0)
    const [first, second] = [budget.open(), budget.open()]
    first.admitBytes(254 * mib)
    first.addResult(mib)
    second.admitCalls(1024)
    second.requireRoom()
    expect(() => second.admitBytes(1)).toThrow(refusal('busy'))
    first.addResult(1)
    expect(() => second.requireRoom()).toThrow(refusal('busy'))
    first.close()
    second.admitBytes(255 * mib)
    expect(() => second.admitBytes(1)).toThrow(refusal('busy'))
  })
})

test.each([
  [9, ['first', 'second', 'consensus']],
  [10, ['first', 'consensus', 'second']],
])('after a call of %i ms the order is %j', async (costMs, expected) => {
  let nowMs = 0
  const queue = new CallQueue(() => nowMs)
  const order = []
  const consensus = new Promise((resolve) => setImmediate(() => resolve(order.push('consensus'))))
  const first = queue.run(() => {
    nowMs += costMs
    order.push('first')
    throw new Error('a call that fails takes its time too')
  })
  await Promise.allSettled([first, queue.run(() => order.push('second')), consensus])
  expect(order).toEqual(expected)
})

describe('the server', () => {
  test('counts each call of a batch, and runs none of a batch that passes the rate', async () => {
    useBudget((budget) => {
      for (const calls of [200_000, 200_000, 200_000, 199_990]) {
        const earlier = budget.open()
        earlier.admitCalls(calls)
        earlier.close()
      }
    })
    const { post, service } = await serve()
    const refused = await post(Array(11).fill(callOf('any')))
    expect([refused.status, codeOf(refused.reply)]).toEqual([429, 'rate-limited'])
    expect(service.call).not.toHaveBeenCalled()
    const { reply } = await post(Array(9).fill(callOf('any')))
    expect(reply).toEqual(Array(9).fill({ jsonrpc: '2.0', id: 1, result: null }))
    expect((await post(callOf('any'))).status).toBe(429)
  })

  test('runs no more calls of a batch once its results pass 32 MiB', async () => {
    const { post, service } = await serve()
    const { reply } = await post([callOf('text', 32 * mib), callOf('text', 2), callOf('text', 2)])
    expect(reply.map(codeOf)).toEqual([undefined, undefined, 'reply-too-large'])
    expect(service.call).toHaveBeenCalledTimes(2)
  })

  test('holds a request in the budget while it waits, and an unread reply until its caller leaves', async () => {
    useBudget((budget) => budget.open().admitBytes(220 * mib))
    const { post, open, waiting, release, service } = await serve()
    const statusOfLarge = async () => (await post(callOf('any', ' '.repeat(2 * mib)))).status
    const unread = open(rawPost(callOf('text', 32 * mib)))
    await vi.waitFor(() => expect(service.call).toHaveReturned(), patience)
    expect(await statusOfLarge()).toBe(200)
    const waited = post(callOf('wait', ' '.repeat(3 * mib)))
    await vi.waitFor(() => expect(waiting).toHaveLength(1), patience)
    expect(await statusOfLarge()).toBe(503)
    unread.destroy()
    await vi.waitFor(async () => expect(await statusOfLarge()).toBe(200), patience)
    release()
    expect((await waited).status).toBe(200)
  })

  test.each([
    [4 * mib, 200],
    [4 * mib + 1, 413],
  ])('answers a body of %i bytes with %i, whether or not it states its length', async (length, status) => {
    const { url } = await serve()
    for (const headers of [{ 'content-length': length }, { 'transfer-encoding': 'chunked' }]) {
      const call = request(url, { method: 'POST', headers }).end(JSON.stringify(callOf('any')).padEnd(length))
      const [[response]] = await Promise.all([once(call, 'response'), once(call, 'finish')])
      expect(response.resume().statusCode).toBe(status)
    }
  })

  test('takes JSON of 64 levels and no more, whatever its strings hold', async () => {
    const { post } = await serve()
    const nested = (levels) => (levels === 0 ? '\\"[{' : ['\\', nested(levels - 1)])
    expect(codeOf((await post(callOf('any', nested(63)))).reply)).toBeUndefined()
    expect(codeOf((await post(callOf('any', nested(64)))).reply)).toBe('bad-request')
  })

  test('lets 64 requests wait behind another on one connection', async () => {
    const { open, waiting, release } = await serve()
    const last = rawPost(callOf('any'), 'Connection: close\r\n')
    const socket = open(rawPost(callOf('wait')) + rawPost(callOf('any')).repeat(64) + last)
    await vi.waitFor(() => expect(waiting).toHaveLength(1), patience)
    release()
    const replies = Buffer.concat(await socket.toArray()).toString()
    expect(replies.match(/(?<=HTTP\/1.1 )\d+/g)).toEqual([...Array(65).fill('200'), '503'])
  })

  test('loses no export slot to a connection that closes with downloads still waiting on it', async () => {
    const { open, waiting, url } = await serve()
    const socket = open(rawPost(callOf('wait')) + 'GET /chain HTTP/1.1\r\nHost: localhost\r\n\r\n'.repeat(2))
    await vi.waitFor(() => expect(waiting).toHaveLength(1), patience)
    await once(socket.destroy(), 'close')
    const response = await fetch(`${url}/chain`)
    expect([response.status, (await response.arrayBuffer()).byteLength]).toEqual([200, mib])
  })

  test('logs why an export failed, and not that its caller left', async () => {
    const damage = new Error('a record is missing')
    let ended = 0
    let damaged = false
    const { url, service } = await serve({
      async *chain() {
        try {
          do yield Buffer.alloc(mib)
          while (!damaged)
          throw damage
        } finally {
          ended++
        }
      },
    })
    await (await fetch(`${url}/chain`)).body.cancel()
    await vi.waitFor(() => expect(ended).toBe(1), patience)
    damaged = true
    await expect(fetch(`${url}/chain`).then((response) => response.arrayBuffer())).rejects.toThrow(TypeError)
    await vi.waitFor(() => expect(service.failed.mock.calls).toEqual([[damage]]), patience)
  })
})

test('10,000 bodies are taken, and one more is refused before any is decoded', () => {
  expect(readParams(submitManyParams, { bodies: Array(10_000).fill('00') }).bodies).toHaveLength(10_000)
  expect(() => readParams(submitManyParams, { bodies: Array(10_001).fill('not hex') })).toThrow(
    expect.objectContaining({ code: 'bad-params', path: ['bodies'] }),
  )
})

test('10,000 calls may wait, and one that need not wait is answered even then', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const progress = new Progress({
    status: () => ({ anchor: { height: 1n } }),
    locate: (id) => (id === '0x01' ? { block: '0xb1', height: 1n } : 'waiting'),
  })
  for (let calls = 0; calls < 10_000; calls++) progress.wait('0x02', 'final', 1000)
  expect(() => progress.wait('0x02', 'final', 1000)).toThrow(refusal('busy'))
  expect(await progress.wait('0x01', 'final', 1000)).toMatchObject({ status: 'final' })
})

test.each(['{"message":"Forbidden"}', 'null', 'Forbidden'])(
  "a proxy's answer of %s is not taken for a command's success",
  async (body) => {
    const proxy = createServer((_request, response) => response.writeHead(403).end(body))
    await once(proxy.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void proxy.close())
    await expect(callNode(`127.0.0.1:${proxy.address().port}`, 'admission_resume')).rejects.toThrow(
      refusal('rpc-unreachable'),
    )
  },
)
