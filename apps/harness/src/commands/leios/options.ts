import type { Crypto } from '@quorate/engine-api/basics'
import type { Fraction, Profile } from '@quorate/leios-committee/rules'
import { parseFraction } from '@quorate/praos/exact'
import { type Command, InvalidArgumentError, Option } from 'commander'
import { cryptoOption, wholeNumberFrom } from '../../cli/options.js'
import { addStakeOptions, type StakeOptions } from '../../stake/options.js'

/** What every command takes. */
export interface RuleOptions {
  readonly profile: Profile
  readonly crypto?: Crypto
  readonly json?: boolean
}

/** What places pools and their keys in an epoch. */
export interface SeatingOptions extends RuleOptions, StakeOptions {
  readonly size: number
  readonly epoch?: number
  readonly maxKeyAge?: number
  readonly genesis?: string
}

/** What selects a committee. */
export interface CommitteeOptions extends SeatingOptions {
  readonly quorum: Fraction
}

function parseShare(text: string): Fraction {
  const share = parseFraction(text)
  if (share && share.numerator <= share.denominator) return share
  throw new InvalidArgumentError('Expected a share from 0 to 1, such as 3/4, 0.75 or 75%.')
}

function parseHash(text: string): Uint8Array {
  const [, digits] = /^\s*(?:0x)?([0-9a-f]{64})\s*$/i.exec(text) ?? []
  if (digits) return Buffer.from(digits, 'hex')
  throw new InvalidArgumentError('Expected 64 hex digits.')
}

export function shareOption(flags: string, description: string, initial: string): Option {
  return new Option(flags, description).argParser(parseShare).default(parseShare(initial), initial)
}

export function hashOption(remark = ''): Option {
  return new Option('--rb-hash <hex>', `the announcing ranking block's header hash${remark}`).argParser(
    parseHash,
  )
}

export function poolOption(description = 'the pool'): Option {
  return new Option('--pool <id>', `${description}: hex or pool1...`)
}

export function addRuleOptions(command: Command): Command {
  const profile = new Option('--profile <name>', "the rules: the nodes' own, or the Blueprint page's")
  return command
    .addOption(profile.choices(['cardano', 'blueprint']).default('cardano'))
    .addOption(cryptoOption())
}

export function addCommitteeOptions(command: Command, { required = true, quorum = true } = {}): Command {
  addStakeOptions(command, { required, keys: true }).addOption(
    new Option('--size <seats>', 'the committee size')
      .argParser(wholeNumberFrom(1, 65_536))
      .makeOptionMandatory(required),
  )
  if (quorum)
    command.addOption(shareOption('--quorum <share>', 'the share of all stake that must sign', '3/4'))
  command
    .option(
      '--epoch <number>',
      "the committee's epoch, for key expiry (default: the stake file's)",
      wholeNumberFrom(0),
    )
    .option('--max-key-age <epochs>', 'for how long a key counts (default: 21)', wholeNumberFrom(1))
    .addOption(
      new Option('--genesis <file>', 'a Shelley genesis to derive --max-key-age from').conflicts('maxKeyAge'),
    )
  return addRuleOptions(command)
}
