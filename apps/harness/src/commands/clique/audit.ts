import type { Command } from 'commander'
import { example, wholeNumberFrom } from '../../cli/options.js'
import { printResult } from '../../cli/output.js'
import { addChainOptions, type ChainOptions, chainHelp, planAudit } from './chain-options.js'
import { auditLines } from './text.js'

async function audit(sources: string[], options: ChainOptions): Promise<void> {
  const [{ runAudit }, { plan, notices }] = await Promise.all([
    import('../../clique/run-audit.js'),
    planAudit(options),
  ])
  const auditor = await runAudit(sources, plan)
  const { report, config } = auditor.finish()
  const result = {
    ...report,
    notices: [...notices, ...report.notices],
    period: config.period,
    epoch: config.epoch,
    crypto: auditor.crypto,
  }
  printResult(options, result, () => auditLines(result))
  if (!report.valid) process.exitCode = 1
}

export function defineAudit(command: Command): void {
  addChainOptions(
    command
      .description('check every header of a chain, and report on its signers and votes')
      .argument('<chain...>', chainHelp),
  )
    .option('--to <block>', 'stop at this block', wholeNumberFrom(0))
    .option('--bodies', "also check each block's transactions against its header")
    .addHelpText(
      'after',
      example(
        'clique audit chain.rlp.gz --genesis genesis.json',
        'clique audit http://127.0.0.1:8545 --period 5 --from 30000',
      ),
    )
    .action(audit)
}
