import { clearScreenDown, moveCursor } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Crypto, QuorateError } from '@quorate/engine-api/basics'
import type { Command } from 'commander'
import { cryptoOption, example, jsonOption } from '../cli/options.js'
import { formatTable, printRemark, printResult } from '../cli/output.js'
import type { NodeProcess } from '../node/devnet.js'
import { interruption } from '../node/interruption.js'

interface Options {
  readonly duration?: string
  readonly crypto?: Crypto
  readonly json?: boolean
}

/** A node as last seen. The fields of its chain are null if it did not answer. */
interface Sighting {
  readonly index: number
  readonly rpc: string
  readonly state: 'running' | 'halted' | 'silent' | 'stopped'
  readonly height: number | null
  readonly head: string | null
  readonly finalHeight: number | null
  readonly peers: number | null
}

const refreshMs = 1000
/** Without a terminal the table cannot be redrawn, so it is printed this much more rarely. */
const refreshesPerPlainTable = 10

async function sight(node: NodeProcess): Promise<Sighting> {
  const status = await node.status()
  return {
    index: node.index,
    rpc: (await node.started).rpc,
    state: status ? (status.halted ? 'halted' : 'running') : node.running ? 'silent' : 'stopped',
    height: status?.height ?? null,
    head: status?.head ?? null,
    finalHeight: status?.final.height ?? null,
    peers: status?.peers.length ?? null,
  }
}

function table(nodes: readonly Sighting[]): string[] {
  return formatTable([
    ['Node', 'RPC', 'State', 'Height', 'Final', 'Head', 'Peers'],
    ...nodes.map(({ index, rpc, state, height, finalHeight, head, peers }) => [
      index,
      rpc,
      state,
      height ?? '',
      finalHeight ?? '',
      head?.slice(0, 14) ?? '',
      peers ?? '',
    ]),
  ])
}

/** Shows the nodes until `end` resolves or none is left, and returns them as they were then. */
async function watch(processes: readonly NodeProcess[], end: Promise<unknown>): Promise<Sighting[]> {
  const terminal = process.stderr.isTTY
  let ended = false
  for (let refresh = 0; ; refresh++) {
    const nodes = await Promise.all(processes.map(sight))
    if (terminal && refresh > 0) {
      process.stderr.write('\r')
      moveCursor(process.stderr, 0, -nodes.length - 1)
      clearScreenDown(process.stderr)
    }
    if (ended || processes.every(({ running }) => !running)) return nodes
    if (terminal || refresh % refreshesPerPlainTable === 0) printRemark(table(nodes).join('\n'))
    ended = await Promise.race([end.then(() => true), sleep(refreshMs, false)])
  }
}

async function run(location: string, options: Options): Promise<void> {
  const { parseDuration } = await import('@quorate/engine-api/simulator')
  const durationMs = options.duration === undefined ? undefined : parseDuration(options.duration)
  const { loadNetwork } = await import('../network/load.js')
  const { NodeProcess } = await import('../node/devnet.js')
  const network = await loadNetwork(location, options)
  if (network.file.peers.length === 0)
    throw new QuorateError('no-peers', `${network.path} lists no peers to start`)
  const interrupted = interruption()
  const processes: NodeProcess[] = []
  try {
    for (const index of network.file.peers.keys()) {
      processes.push(new NodeProcess(network, index, options.crypto ? ['--crypto', options.crypto] : []))
    }
    printRemark(
      `Starting ${processes.length} nodes. Their logs are node-I.log in ${network.directory}. Ctrl-C stops them.`,
    )
    await Promise.all(processes.map(({ started }) => started))
    const timeUp =
      durationMs === undefined ? [] : [sleep(Math.min(durationMs, 2 ** 31 - 1), undefined, { ref: false })]
    const nodes = await watch(processes, Promise.race([interrupted, ...timeUp]))
    printResult(options, { nodes }, () => table(nodes))
    if (nodes.some(({ state }) => state !== 'running')) process.exitCode = 1
  } finally {
    await Promise.all(processes.map((node) => node.stop()))
  }
}

export function define(command: Command): void {
  command
    .argument('<dir>', 'a folder that quorate init wrote, or its network file')
    .option('--duration <time>', 'stop this long after every node is up, such as 30s (default: at Ctrl-C)')
    .addOption(cryptoOption())
    .addOption(jsonOption())
    .addHelpText('after', example('devnet net --duration 30s'))
    .action(run)
}
