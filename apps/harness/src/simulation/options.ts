import type { Crypto } from '@quorate/engine-api/basics'
import type { Command } from 'commander'
import { cryptoOption, jsonOption, wholeNumberFrom } from '../cli/options.js'
import { addStakeOptions, type StakeOptions } from '../stake/options.js'

/** What `run` and `compare` are told. */
export interface RunOptions extends Partial<StakeOptions> {
  readonly engine?: string
  readonly network?: string
  readonly nodes?: number
  readonly scenario?: string
  readonly seed?: number
  readonly seeds: number
  readonly duration?: string
  readonly crypto?: Crypto
  readonly report?: string
  readonly csv?: string
  readonly json?: boolean
}

/** Enough pools that Fait Accompli holds a lottery, and few enough for a short wait. */
export const defaultNodes = 40

/** Adds the options that `run` and `compare` share. */
export function addRunOptions(command: Command): Command {
  command.option(
    '--nodes <n>',
    `number of nodes, drawn from the stake in proportion to it (default: ${defaultNodes})`,
    wholeNumberFrom(1),
  )
  return addStakeOptions(command, { required: false })
    .option(
      '--scenario <file>',
      'a YAML or JSON scenario, or the name of a shipped one (default: one load, one partition)',
    )
    .option('--seed <n>', 'decides keys, stake and every draw (default: 1)', wholeNumberFrom(0, 2 ** 48))
    .option('--seeds <n>', 'run this many seeds in a row, and show ranges', wholeNumberFrom(1, 1000), 1)
    .option('--duration <time>', 'simulated time, such as 90s, 20m or 2h (default: 20m)')
    .addOption(cryptoOption({ simulated: true }))
    .option('--report <file.html>', 'write a page of plots')
    .option('--csv <file>', 'write one row per engine and seed')
    .addOption(jsonOption())
}
