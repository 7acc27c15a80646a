import { QuorateError } from '@quorate/engine-api/basics'
import { type Command, InvalidArgumentError, Option } from 'commander'
import { example, jsonOption, wholeNumberFrom } from '../cli/options.js'
import { formatTable, printRemark, printResult } from '../cli/output.js'

interface Options {
  readonly engine?: string
  readonly nodes?: number
  readonly stakes?: readonly bigint[]
  readonly candidates: number
  readonly hosts?: readonly string[]
  readonly port: number
  readonly blockMs: number
  readonly set?: Readonly<Record<string, unknown>>
  readonly application?: string
  readonly yaml?: boolean
  readonly join?: number
  readonly key?: string
  readonly json?: boolean
}

const defaultNodes = 4
const defaultStake = 1_000_000n

function parseList(text: string): string[] {
  return text.split(',').map((item) => item.trim())
}

function parseStakes(text: string): bigint[] {
  const stakes = parseList(text)
  if (stakes.every((stake) => /^\d+$/.test(stake))) return stakes.map(BigInt)
  throw new InvalidArgumentError('Expected whole numbers with commas between them.')
}

function parseSetting(text: string, earlier: Options['set']): Options['set'] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? []
  if (name === undefined || value === undefined) throw new InvalidArgumentError('Expected NAME=VALUE.')
  try {
    return { ...earlier, [name]: JSON.parse(value) }
  } catch {
    return { ...earlier, [name]: value }
  }
}

function planStakes(options: Options): bigint[] {
  const nodes = options.nodes ?? options.stakes?.length ?? options.hosts?.length ?? defaultNodes
  const stakes = [
    ...(options.stakes ?? Array(nodes).fill(defaultStake)),
    ...Array(options.candidates).fill(0n),
  ]
  if (options.stakes && options.stakes.length !== nodes) {
    throw new QuorateError('bad-option', `--stakes lists ${options.stakes.length} stakes for ${nodes} nodes`)
  }
  if (options.hosts && options.hosts.length !== stakes.length) {
    throw new QuorateError(
      'bad-option',
      `--hosts lists ${options.hosts.length} hosts for ${stakes.length} nodes`,
    )
  }
  return stakes
}

async function create(directory: string, options: Options): Promise<void> {
  const { engine } = options
  if (engine === undefined) throw new QuorateError('bad-option', 'give --engine for a new network, or --join')
  if (options.key !== undefined) throw new QuorateError('bad-option', '--key goes with --join')
  const { createNetwork } = await import('../network/create.js')
  const plan = { ...options, engine, stakes: planStakes(options), settings: options.set }
  const { path, file, signers, remarks } = await createNetwork(directory, plan)
  const nodes = file.peers.map((peer, index) => ({ index, signer: signers[index] ?? '', ...peer }))
  for (const remark of remarks) printRemark(remark)
  printResult(options, { network: path, engine: file.engine, genesis: file.genesis, nodes, remarks }, () => [
    `Wrote ${path}, with genesis ${file.genesis}`,
    '',
    ...formatTable([
      ['Node', 'Host', 'Port', 'RPC', 'Signer'],
      ...nodes.map(({ index, host, port, rpcPort, signer }) => [index, host, port, rpcPort, signer]),
    ]),
    '',
    options.hosts
      ? `On host I, run: quorate node ${directory} --index I --listen 0.0.0.0`
      : `Start them all with: quorate devnet ${directory}`,
  ])
}

async function join(directory: string, index: number, options: Options): Promise<void> {
  const { loadNetwork } = await import('../network/load.js')
  const { joinNetwork } = await import('../network/create.js')
  const joined = await joinNetwork(await loadNetwork(directory), index, options.key)
  printResult(options, { index, ...joined }, () => [
    `Wrote ${joined.files.join(', ')}`,
    `Signer ${joined.signer}`,
    `Peer id ${joined.peerId}`,
    'The journal is empty. That is safe only if this key has never signed on this network.',
    `Start it with: quorate node ${directory} --index ${index}${options.key ? ` --key ${options.key}` : ''}`,
  ])
}

export function define(command: Command): void {
  command
    .argument('<dir>', 'the folder for the network file and keys')
    .option('--engine <name|module>', 'clique, leios, fa-sortition, admission or a module')
    .option('--nodes <n>', `validators in genesis (default: ${defaultNodes})`, wholeNumberFrom(1, 128))
    .option('--stakes <list>', 'their stakes or weights (default: equal)', parseStakes)
    .option('--candidates <n>', 'further nodes, with keys but not in genesis', wholeNumberFrom(0, 128), 0)
    .option('--hosts <list>', 'where each node will run (default: loopback)', parseList)
    .option(
      '--port <n>',
      'node I takes n + 2I, and the next port for RPC',
      wholeNumberFrom(1, 65_534),
      17_330,
    )
    .option('--block-ms <n>', 'the wanted time between blocks', wholeNumberFrom(1, 3_600_000), 2000)
    .option('--set <name=value>', 'replace an engine setting, with text or JSON; may repeat', parseSetting)
    .option('--application <module>', 'a module that exports an Application')
    .option('--yaml', 'write network.yaml instead of network.json')
    .addOption(
      new Option(
        '--join <index>',
        'prepare one more validator of the network in <dir>: its key and empty journal',
      )
        .argParser(wholeNumberFrom(0))
        .conflicts([
          'engine',
          'nodes',
          'stakes',
          'candidates',
          'hosts',
          'port',
          'blockMs',
          'set',
          'application',
          'yaml',
        ]),
    )
    .option('--key <file>', 'with --join, use this key instead of a fresh one')
    .addOption(jsonOption())
    .addHelpText('after', example('init --engine admission --nodes 4 net', 'init --join 4 net'))
    .action((directory: string, options: Options) =>
      options.join === undefined ? create(directory, options) : join(directory, options.join, options),
    )
}
