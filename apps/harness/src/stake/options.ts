import { type Command, Option } from 'commander'

/** Where a command's stake comes from. */
export interface StakeOptions {
  readonly stake: string
  readonly column?: string
  readonly poolState?: string
}

/** Adds `--stake`, `--column` and, for a command that uses voting `keys`, `--pool-state`. */
export function addStakeOptions(command: Command, { required = true, keys = false } = {}): Command {
  command
    .addOption(
      new Option(
        '--stake <file>',
        'stake by pool: CSV, or JSON from cardano-cli, Koios or Blockfrost',
      ).makeOptionMandatory(required),
    )
    .option('--column <name>', 'the column or field that holds the stake, where several could')
  return keys
    ? command.option('--pool-state <file>', 'voting keys: the JSON of cardano-cli query pool-state')
    : command
}
