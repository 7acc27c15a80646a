import type { Command } from 'commander'
import { example, jsonOption, wholeNumberFrom } from '../../cli/options.js'
import { addStakeOptions } from '../../stake/options.js'
import type { OddsOptions } from './odds.js'
import type { PlanOptions } from './plan.js'

/** `quorate sortition`. */
export function define(command: Command): void {
  command.addHelpText('after', example('sortition plan --stake stake.csv --size 500..1200:100'))

  addStakeOptions(command.command('plan'))
    .description('find the safe and live quorums of Fait Accompli and top-N committees')
    .option('--size <sizes>', 'committee sizes: a list, or ranges as FIRST..LAST:STEP', '500..1200:100')
    .option('--adversary <share>', "the adversary's share of the stake, as 1/4, 0.25 or 25%", '25%')
    .option('--offline <share>', 'the share of the stake that is honest but does not vote', '0%')
    .option('--failure-probability <chance>', 'allowed per election, as 1e-9 or 2^-64', '1e-6')
    .option('--quorum <share>', 'a quorum to judge at every size')
    .option('--csv <file>', 'write a row for each size and scheme')
    .option('--report <file>', 'write an HTML page of plots')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      example(
        'sortition plan --stake stake.csv --size 500..1200:100',
        'sortition plan --stake stake.csv --size 700,900 --adversary 20% --offline 3% --quorum 3/4 --report plan.html',
      ),
    )
    .action(async (options: PlanOptions) => (await import('./plan.js')).plan(options))

  addStakeOptions(command.command('odds'))
    .description("give one pool's status and its chance of 0, 1, 2 or more seats")
    .requiredOption('--pool <id>', 'the pool id, in hex or as pool1...')
    .option('--size <seats>', 'committee size', wholeNumberFrom(1), 900)
    .addOption(jsonOption())
    .addHelpText('after', example('sortition odds --stake stake.csv --size 700 --pool pool1...'))
    .action(async (options: OddsOptions) => (await import('./odds.js')).odds(options))
}
