import type { NodeChain } from '@quorate/clique/audit'
import type { Command } from 'commander'
import { example } from '../../cli/options.js'
import { printResult } from '../../cli/output.js'
import { addChainOptions, type ChainOptions, chainHelp, planAudit } from './chain-options.js'
import { diagnosisLines } from './text.js'

async function diagnoseNodes(sources: string[], options: ChainOptions): Promise<void> {
  const [{ runAudit }, { nameOf }, { diagnose }, { plan, notices }] = await Promise.all([
    import('../../clique/run-audit.js'),
    import('../../clique/sources.js'),
    import('@quorate/clique/audit'),
    planAudit(options),
  ])
  const names = sources.map(nameOf)
  const chains: NodeChain[] = []
  for (const [index, source] of sources.entries()) {
    const name = nameOf(source)
    const shared = names.indexOf(name) !== names.lastIndexOf(name)
    chains.push({
      ...(await runAudit([source], plan)).finish(),
      name: shared ? `${name} (${index + 1})` : name,
    })
  }
  const found = diagnose(chains)
  const diagnosis = { ...found, notices: [...notices, ...found.notices] }
  printResult(options, diagnosis, () => diagnosisLines(diagnosis))
  if (diagnosis.forked || diagnosis.deadlock || chains.some(({ report }) => !report.valid))
    process.exitCode = 1
}

export function defineDiagnose(command: Command): void {
  command
    .description('compare the chains of stalled nodes, and say which head to keep')
    .argument('<chain...>', `one for each node: ${chainHelp}`)
  addChainOptions(command)
    .addHelpText('after', example('clique diagnose node1.rlp node2.rlp --genesis genesis.json'))
    .action(diagnoseNodes)
}
