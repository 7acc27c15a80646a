import type { Crypto } from '@quorate/engine-api/basics'
import type { Command } from 'commander'
import { cryptoOption, example, jsonOption } from '../cli/options.js'
import { printResult } from '../cli/output.js'

interface Options {
  readonly crypto?: Crypto
  readonly json?: boolean
}

async function run(location: string, path: string, options: Options): Promise<void> {
  const { verifyChain } = await import('@quorate/engine-api')
  const { loadNetwork } = await import('../network/load.js')
  const { readChainFile } = await import('../network/chain-file.js')
  const { engine, application, identity } = await loadNetwork(location, options)
  const report = await verifyChain(engine, readChainFile(path, identity.genesis), { application })
  const { valid, blocks, notes, transactions, error } = report
  const { id: head, height } = report.head.header
  const result = {
    valid,
    engine: identity.engine,
    height: Number(height),
    head,
    blocks,
    notes,
    transactions,
    error,
  }
  printResult(options, result, () => [
    error
      ? `Invalid after block ${height}: ${error.detail} (${error.code}, message ${error.index})`
      : 'Valid',
    `${blocks} blocks, ${transactions} transactions and ${notes} boost proofs hold, up to ${head}`,
  ])
  if (!valid) process.exitCode = 1
}

export function define(command: Command): void {
  command
    .argument('<network>', 'a network file, or its folder')
    .argument('<chain>', 'a file that quorate export wrote')
    .addOption(cryptoOption())
    .addOption(jsonOption())
    .addHelpText('after', example('verify net/network.json chain.bin'))
    .action(run)
}
