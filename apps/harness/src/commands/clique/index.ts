import type { Command } from 'commander'
import { example } from '../../cli/options.js'
import { defineAudit } from './audit.js'
import { defineDiagnose } from './diagnose.js'
import { defineGenesis } from './genesis.js'
import { defineSnapshot } from './snapshot.js'

export function define(command: Command): void {
  command.helpCommand(false).addHelpText('after', example('clique audit chain.rlp.gz --genesis genesis.json'))
  defineAudit(command.command('audit'))
  defineDiagnose(command.command('diagnose'))
  defineGenesis(command.command('genesis'))
  defineSnapshot(command.command('snapshot'))
}
