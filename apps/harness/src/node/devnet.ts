import { type ChildProcess, fork } from 'node:child_process'
import { closeSync, openSync, statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { QuorateError } from '@quorate/engine-api/basics'
import { fileError } from '../cli/files.js'
import { nodePaths } from '../network/layout.js'
import type { Network } from '../network/load.js'
import { callNode } from './rpc/client.js'
import type { NodeStatus } from './rpc/methods.js'
import type { Started } from './run.js'

const main = fileURLToPath(import.meta.resolve('#main'))
const stopTimeoutMs = 15_000

/** One node of a devnet, as a child process. It stops by itself if this process dies. */
export class NodeProcess {
  readonly index: number
  /** Rejects with the node's own error if it ends before it is ready. */
  readonly started: Promise<Started>
  readonly #child: ChildProcess
  readonly #ended: Promise<unknown>

  constructor(network: Network, index: number, nodeArguments: readonly string[]) {
    this.index = index
    const { log } = nodePaths(network.directory, network.factory, index)
    let descriptor: number
    try {
      descriptor = openSync(log, 'a')
    } catch (error) {
      throw fileError('write', log, error)
    }
    const logStart = statSync(log).size
    this.#child = fork(main, ['node', '--index', String(index), ...nodeArguments, '--', network.path], {
      stdio: ['ignore', 'ignore', descriptor, 'ipc'],
      // Out of reach of the terminal's Ctrl-C, so that the nodes can be seen once more and then stopped.
      detached: true,
    })
    closeSync(descriptor)
    this.#ended = new Promise((resolve) => this.#child.once('exit', resolve).once('error', resolve))
    const ready = new Promise<Started>((resolve) => this.#child.once('message', resolve))
    this.started = Promise.race([ready, this.#ended.then(() => this.#explainEnd(log, logStart))])
    // Nobody waits for it if a later node cannot even be launched.
    this.started.catch(() => undefined)
  }

  get running(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null
  }

  /** The node's status, or `undefined` if it has stopped or does not answer. */
  async status(): Promise<NodeStatus | undefined> {
    const { rpc } = await this.started
    return callNode<NodeStatus>(rpc, 'quorate_status', undefined, { timeoutMs: 10_000 }).catch(
      () => undefined,
    )
  }

  async stop(): Promise<void> {
    this.#child.kill('SIGTERM')
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), stopTimeoutMs)
    await this.#ended
    clearTimeout(timer)
  }

  async #explainEnd(log: string, logStart: number): Promise<never> {
    const written = (await readFile(log)).subarray(logStart).toString()
    const cause = /^error: (.*)/m.exec(written)?.[1] ?? `see ${log}`
    throw new QuorateError('node-failed', `node ${this.index} did not start: ${cause}`)
  }
}
