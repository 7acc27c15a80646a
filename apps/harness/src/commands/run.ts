import { type Command, Option } from 'commander'
import { example } from '../cli/options.js'
import { engineNames } from '../engines.js'
import { addRunOptions, type RunOptions } from '../simulation/options.js'

export function define(command: Command): void {
  command
    .option('--engine <name>', `${engineNames.join(', ')}, or a module that exports an EngineFactory`)
    .addOption(
      new Option('--network <file>', 'simulate the network of this file or folder, with its keys').conflicts([
        'engine',
        'stake',
        'nodes',
      ]),
    )
  addRunOptions(command)
    .addHelpText(
      'after',
      example(
        'run --engine leios --nodes 9 --duration 15m --report leios.html',
        'run --network devnet/network.json',
      ),
    )
    .action(async (options: RunOptions) =>
      (await import('../simulation/simulate.js')).simulateAndReport(options),
    )
}
