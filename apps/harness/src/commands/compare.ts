import type { Command } from 'commander'
import { example } from '../cli/options.js'
import { engineNames } from '../engines.js'
import { addRunOptions, type RunOptions } from '../simulation/options.js'

export function define(command: Command): void {
  addRunOptions(command)
    .addHelpText('after', example('compare --stake stake.csv --nodes 9 --duration 15m --report compare.html'))
    .action(async (options: RunOptions) =>
      (await import('../simulation/simulate.js')).simulateAndReport(options, engineNames),
    )
}
