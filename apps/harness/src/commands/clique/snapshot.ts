import { QuorateError } from '@quorate/engine-api/basics'
import type { Command } from 'commander'
import { example, wholeNumberFrom } from '../../cli/options.js'
import { printRemark, printResult } from '../../cli/output.js'
import { addChainOptions, type ChainOptions, chainHelp, planAudit } from './chain-options.js'
import { badHeaderLines, noticeLines } from './text.js'

/** A file can hold side branches, so the blocks after the one asked for decide which of them is meant. */
const decidingBlocks = 50_000

async function snapshot(sources: string[], options: ChainOptions & { readonly at?: number }): Promise<void> {
  const [{ runAudit }, { isUrl }, { snapshotToJson }, { plan, notices }] = await Promise.all([
    import('../../clique/run-audit.js'),
    import('../../clique/sources.js'),
    import('@quorate/clique'),
    planAudit(options),
  ])
  const to = options.at === undefined ? undefined : options.at + (sources.every(isUrl) ? 0 : decidingBlocks)
  const auditor = await runAudit(sources, { ...plan, to })
  const { report, config } = auditor.finish()
  const { error, startNumber, headNumber } = report
  const at = options.at ?? headNumber
  const found = error && options.at === undefined ? undefined : auditor.snapshotAt(at)
  for (const line of noticeLines([
    ...notices,
    ...report.notices.filter(({ code }) => code === 'trusted-start'),
  ]))
    printRemark(line)
  if (found) {
    if (error) printRemark(`Note: a later or side block, ${error.number}, is invalid (${error.code}).`)
    printResult({ json: true }, snapshotToJson(config, found), () => [])
  } else if (error) {
    printResult(options, { valid: false, error }, () => badHeaderLines(error))
    process.exitCode = 1
  } else
    throw new QuorateError(
      'unknown-block',
      `there is no block ${at}: the chain runs from ${startNumber} to ${headNumber}`,
    )
}

export function defineSnapshot(command: Command): void {
  command
    .description(
      "print the signers, recent sealers and votes after a block, as geth's clique_getSnapshot does",
    )
    .argument('<chain...>', chainHelp)
    .option('--at <block>', 'the block (default: the head)', wholeNumberFrom(0))
  addChainOptions(command)
    .addHelpText('after', example('clique snapshot chain.rlp.gz --period 5 --at 1760'))
    .action(snapshot)
}
