import { type ChildProcess, fork } from 'node:child_process'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { callNode } from '../../../apps/harness/src/node/rpc/client.js'
import type { NodeStatus } from '../../../apps/harness/src/node/rpc/methods.js'
import type { Started } from '../../../apps/harness/src/node/run.js'

const bin = new URL('../../../apps/harness/bin/quorate.js', import.meta.url)
const memoryProbe = new URL('memory-probe.js', import.meta.url).href

export interface BenchNode extends Started {
  readonly child: ChildProcess
}

/** The child's next message. Throws if it ends first. */
export function nextMessage<M>(child: ChildProcess): Promise<M> {
  return new Promise((resolve, reject) => {
    const ended = (): void => reject(new Error('a process of the benchmark ended early'))
    child.once('exit', ended).once('message', (message) => {
      child.off('exit', ended)
      resolve(message as M)
    })
  })
}

/** A real `quorate node`. It stops by itself if the benchmark dies. */
export async function startNode(folder: string, index: number, ...words: string[]): Promise<BenchNode> {
  const child = fork(bin, ['node', folder, '--index', `${index}`, '--log-level', 'warn', ...words], {
    execArgv: ['--expose-gc', '--import', memoryProbe],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  })
  return { child, ...(await nextMessage<Started>(child)) }
}

/** Nodes and gossipers both end when their channel to this process closes. */
export async function stop({ child }: { readonly child: ChildProcess }): Promise<void> {
  child.disconnect()
  await once(child, 'exit')
}

export function statusOf({ rpc }: Pick<Started, 'rpc'>): Promise<NodeStatus> {
  return callNode(rpc, 'quorate_status')
}

export async function until(check: () => Promise<boolean> | boolean, everyMs = 20): Promise<void> {
  const deadlineMs = Date.now() + 300_000
  while (!(await check())) {
    if (Date.now() > deadlineMs) throw new Error(`timed out waiting for ${check}`)
    await sleep(everyMs)
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}
