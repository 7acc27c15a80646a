import { type Command, Option } from 'commander'
import { example, jsonOption, wholeNumberFrom } from '../cli/options.js'
import { printResult } from '../cli/output.js'
import type { ChainSource } from '../node/export.js'

async function run(
  location: string,
  path: string,
  options: ChainSource & { readonly json?: boolean },
): Promise<void> {
  const { loadNetwork } = await import('../network/load.js')
  const { exportToFile } = await import('../node/export.js')
  const { messages, bytes } = await exportToFile(await loadNetwork(location), options, path)
  printResult(options, { path, messages, bytes }, () => [
    `Wrote ${messages} messages in ${bytes} bytes to ${path}`,
    `Check them with: quorate verify ${location} ${path}`,
  ])
}

export function define(command: Command): void {
  command
    .argument('<network>', 'a network file, or its folder')
    .argument('<chain>', 'the file to create')
    .option('--index <i>', 'a node on this machine, running or stopped', wholeNumberFrom(0), 0)
    .addOption(new Option('--rpc <host:port>', 'a running node anywhere').conflicts('index'))
    .addOption(jsonOption())
    .addHelpText('after', example('export net chain.bin --index 2'))
    .action(run)
}
