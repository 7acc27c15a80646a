import type { Crypto } from '@quorate/engine-api/basics'
import { type Command, Option } from 'commander'
import { cryptoOption, example, jsonOption, wholeNumberFrom } from '../cli/options.js'
import { printResult } from '../cli/output.js'
import { interruption } from '../node/interruption.js'
import type { NodeChoices } from '../node/setup.js'

interface Options extends NodeChoices {
  readonly crypto?: Crypto
  readonly logLevel: string
  readonly json?: boolean
}

async function run(location: string, options: Options): Promise<void> {
  const { loadNetwork } = await import('../network/load.js')
  const { loadSetup } = await import('../node/setup.js')
  const network = await loadNetwork(location, options)
  const setup = await loadSetup(network, options)
  const { createLog } = await import('../node/log.js')
  const { RunningNode } = await import('../node/run.js')
  const log = createLog(options.logLevel)
  const node = new RunningNode(network, setup, log)
  const interrupted = interruption()
  try {
    const started = await node.start()
    log.info(
      { network: network.file.name, ...network.identity, crypto: network.engine.crypto, ...started },
      'started',
    )
    printResult(options, started, () => [
      `Node ${options.index} listens on ${started.listen}, with RPC on ${started.rpc}`,
    ])
    if (process.connected) process.send?.(started)
    const cause = await Promise.race([interrupted, node.failure.then((error) => Promise.reject(error))])
    log.info({ cause }, 'stopping')
  } finally {
    await node.stop()
  }
}

export function define(command: Command): void {
  command
    .argument('<network>', 'a network file, or its folder')
    .requiredOption(
      '--index <i>',
      "which node: its place in peers, and the I in its files' names",
      wholeNumberFrom(0),
    )
    .addOption(new Option('--follow', 'verify and serve the chain without signing').conflicts('key'))
    .option('--key <file>', 'the signing key, such as a keystore (default: validator-I.*)')
    .option('--listen <host:port>', 'where to listen for peers (default: loopback, and the listed port)')
    .option('--rpc <host:port>', 'where to serve RPC and metrics (default: loopback, and the listed port)')
    .addOption(
      new Option('--log-level <level>', 'the least severe to log')
        .choices(['error', 'warn', 'info', 'debug', 'trace'])
        .default('info'),
    )
    .addOption(cryptoOption())
    .addOption(jsonOption())
    .addHelpText('after', example('node net --index 0', 'node net --index 9 --follow --rpc 8545'))
    .action(run)
}
