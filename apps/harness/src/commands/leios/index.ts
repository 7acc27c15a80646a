import type { Command } from 'commander'
import { example, jsonOption, wholeNumberFrom } from '../../cli/options.js'
import { addCommitteeOptions, addRuleOptions, hashOption, poolOption, shareOption } from './options.js'

const network = '--stake stake.csv --size 900'

function defineKeyCommands(leios: Command): void {
  addRuleOptions(leios.command('keygen'))
    .description("make a voting key and its proof of possession, in cardano-cli's file format")
    .argument('[name]', 'writes NAME.skey, NAME.vkey and NAME.pop, and never replaces a file', 'bls')
    .option('--legacy-type', 'spell the files\' type "Mininimal", as cardano-cli did until August 2026')
    .addHelpText('after', example('leios keygen bls'))
    .action(async (name, options) => (await import('./keygen.js')).keygen(name, options))

  addRuleOptions(leios.command('check-key'))
    .description('check a proof of possession, and that key files belong together')
    .argument('[files...]', 'a verification key, a signing key and a proof, or any two of them')
    .option('--registration <file>', 'a pool registration certificate, which holds a key and a proof')
    .addHelpText(
      'after',
      example('leios check-key bls.vkey bls.pop', 'leios check-key bls.skey --registration pool.cert'),
    )
    .action(async (files, options) => (await import('./check-key.js')).checkKey(files, options))
}

function defineCommitteeCommands(leios: Command): void {
  addCommitteeOptions(leios.command('committee'))
    .description("select an epoch's committee and say whether it can reach the quorum")
    .addOption(shareOption('--offline <share>', 'the share of voting stake assumed to be away', '10%'))
    .option('--seats', 'list every seat')
    .addHelpText('after', example(`leios committee ${network} --offline 15%`))
    .action(async (options) => (await import('./committee.js')).committee(options))

  addCommitteeOptions(leios.command('seat'), { quorum: false })
    .description("show a pool's seat, its distance from the cut-off and its key's last epoch")
    .addOption(poolOption().makeOptionMandatory())
    .addHelpText('after', example(`leios seat --pool pool1... ${network} --epoch 535`))
    .action(async (options) => (await import('./seat.js')).seat(options))
}

function defineVotingCommands(leios: Command): void {
  const out = ['--out <file>', 'write binary CBOR to a new file (default: hex on standard output)'] as const
  addCommitteeOptions(leios.command('vote'), { required: false, quorum: false })
    .description('sign a vote, for --seat or for the seat that --stake and --size give the key')
    .requiredOption('--signing-key <file>', 'the voting key')
    .addOption(hashOption().makeOptionMandatory())
    .option('--seat <index>', 'the seat, counted from 0', wholeNumberFrom(0, 65_535))
    .addOption(poolOption('the pool, if several share the key'))
    .option(...out)
    .addHelpText(
      'after',
      example(`leios vote --signing-key bls.skey --rb-hash 65e7...f8ac ${network} --out a.vote`),
    )
    .action(async (options) => (await import('./vote.js')).vote(options))

  addCommitteeOptions(leios.command('certify'))
    .description('verify votes and combine the valid ones into a certificate')
    .argument('<votes...>', 'files of one or more votes each: CBOR, binary or hex')
    .addOption(hashOption(' (default: the one that all the votes name)'))
    .option(...out)
    .addHelpText('after', example(`leios certify votes/*.vote ${network} --out cert.cbor`))
    .action(async (files, options) => (await import('./certify.js')).certify(files, options))

  addCommitteeOptions(leios.command('verify'))
    .description("check a certificate, alone or in its block, against the announcing block's committee")
    .argument('<cert>', 'a certificate or a certifying block: CBOR, binary or hex')
    .addOption(hashOption().conflicts('announcing'))
    .option('--announcing <file>', 'the announcing block, in place of --rb-hash')
    .option(
      '--min-gap <slots>',
      'the fewest slots between the two blocks (14 on the testnet)',
      wholeNumberFrom(0),
    )
    .addHelpText(
      'after',
      example(
        `leios verify cert.cbor ${network} --quorum 3/4 --rb-hash 65e7...f8ac --epoch 8`,
        `leios verify block-43.hex --announcing block-42.hex --min-gap 14 ${network}`,
      ),
    )
    .action(async (file, options) => (await import('./verify.js')).verify(file, options))
}

/** `quorate leios`. Each action loads its own code. */
export function define(leios: Command): void {
  leios.addHelpText('after', example('leios keygen', `leios committee ${network}`))
  defineKeyCommands(leios)
  defineCommitteeCommands(leios)
  defineVotingCommands(leios)
  for (const command of leios.commands) command.addOption(jsonOption())
}
