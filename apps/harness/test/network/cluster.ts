import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished } from 'vitest'
import { callNode } from '../../src/node/rpc/client.js'
import { bin, quorate, scratch } from '../quorate.js'

/** Polls until `check` gives something truthy, and returns that. A check that throws counts as not yet. */
export async function until(what, check, timeoutMs = 150_000) {
  const deadline = Date.now() + timeoutMs
  let cause: unknown
  while (Date.now() < deadline) {
    try {
      const result = await check()
      if (result) return result
    } catch (error) {
      cause = error
    }
    await sleep(200)
  }
  throw new Error(`timed out waiting until ${what}`, { cause })
}

/** Ports below the range that outgoing connections use, so that they stay free while a node restarts. */
async function freePorts(count) {
  const ports = []
  while (ports.length < count) {
    const port = 20_000 + Math.floor(Math.random() * 12_000)
    const server = createServer().listen(port, '127.0.0.1')
    const free = await once(server, 'listening').then(
      () => true,
      () => false,
    )
    if (free && !ports.includes(port)) ports.push(port)
    await new Promise((resolve) => server.close(resolve))
  }
  return ports
}

/** A `quorate node` process. `prefix` is a command that runs it, such as a shell that sets a limit. */
async function startNode(folder, index, args = [], { input = '', prefix = [] } = {}) {
  const [command, ...words] = [
    ...prefix,
    process.execPath,
    bin,
    'node',
    folder,
    '--index',
    `${index}`,
    '--json',
    ...args,
  ]
  // With the IPC channel, the node stops by itself if the test runner dies.
  const child = spawn(command, words, { stdio: ['pipe', 'pipe', 'pipe', 'ipc'] })
  const closed = once(child, 'close').then(([code, signal]) => code ?? signal)
  let stderr = ''
  child.stderr.setEncoding('utf8').on('data', (text) => {
    stderr += text
  })
  child.stdin.on('error', () => {}).end(input)
  const stop = (signal = 'SIGINT') => {
    child.kill(signal)
    return closed
  }
  onTestFinished(() => stop('SIGKILL'))
  const [started] = await Promise.race([once(child, 'message'), closed.then(() => [])])
  if (!started) throw new Error(`node ${index} did not start: ${stderr}`)
  const token = readFileSync(join(folder, `rpc-${index}.token`), 'utf8').trim()
  return {
    ...started,
    index,
    closed,
    stop,
    stderr: () => stderr,
    logs: (event) =>
      stderr
        .split('\n')
        .slice(0, -1)
        .filter((line) => line.startsWith('{'))
        .map((line) => JSON.parse(line))
        .filter(({ msg }) => event === undefined || msg === event),
    call: (method, params) => callNode(started.rpc, method, params),
    command: (method, params) => callNode(started.rpc, method, params, { token }),
    status: () => callNode(started.rpc, 'quorate_status'),
  }
}

/** Short blocks mean short slots, and a signature for each would leave a small machine no time for the rest. */
const fewerDraws = ['--set', 'slotsPerDraw=10']
const thriftySettings = { leios: fewerDraws, 'fa-sortition': fewerDraws }

/** A new network in a scratch folder, on free loopback ports. Its nodes end with the test. */
export async function createCluster(engine, { nodes = 4, blockMs = 500, init = [], edit = {} } = {}) {
  const folder = scratch()
  const made = await quorate([
    'init',
    '--engine',
    engine,
    '--nodes',
    `${nodes}`,
    '--block-ms',
    `${blockMs}`,
    ...(thriftySettings[engine] ?? []),
    ...init,
    folder,
  ])
  expect(made, made.stderr).toMatchObject({ code: 0 })
  const path = join(folder, 'network.json')
  const file = { ...JSON.parse(readFileSync(path, 'utf8')), ...edit }
  const ports = await freePorts(2 * file.peers.length)
  file.peers = file.peers.map((peer) => ({ ...peer, port: ports.pop(), rpcPort: ports.pop() }))
  writeFileSync(path, JSON.stringify(file, null, 2))
  const start = (index, args, options) => startNode(folder, index, args, options)
  const startAll = (args) => Promise.all(Array.from({ length: nodes }, (_, index) => start(index, args)))
  return { folder, path, file, start, startAll }
}

/** Waits until all the nodes have the same block at `height`, and returns it. */
export function agreeAt(nodes, height) {
  return until(`the nodes agree at height ${height}`, async () => {
    const blocks = await Promise.all(nodes.map((node) => node.call('quorate_block', { height })))
    return blocks.every((block) => block && block.id === blocks[0].id) && blocks[0]
  })
}
