import { availableParallelism } from 'node:os'
import type { Notice } from '@quorate/clique/audit'
import type { Client } from '@quorate/clique/genesis'
import { type Crypto, QuorateError } from '@quorate/engine-api/basics'
import { type Command, Option } from 'commander'
import { cryptoOption, jsonOption, wholeNumberFrom } from '../../cli/options.js'
import type { AuditPlan } from '../../clique/run-audit.js'

/** The options of every command that reads chains. */
export interface ChainOptions {
  readonly genesis?: string
  readonly client?: Client
  readonly period?: number
  readonly epoch?: number
  readonly gasRules: boolean
  readonly from?: number
  readonly to?: number
  readonly bodies?: boolean
  readonly threads?: number
  readonly timeout: number
  readonly retries: number
  readonly crypto?: Crypto
  readonly json?: boolean
}

export const chainHelp =
  'a geth export, RLP headers, or blocks in JSON or JSON Lines, gzipped or not; - for standard input; or an http(s) URL of a node'

/** Each thread has a heap of its own, so more are used only when asked for. */
const maxDefaultThreads = 4

export function addChainOptions(command: Command): Command {
  return command
    .addOption(new Option('--genesis <file>', "geth's or Besu's genesis.json").conflicts(['period', 'epoch']))
    .addOption(
      new Option('--client <name>', 'read the genesis as this client would').choices(['geth', 'besu']),
    )
    .option('--period <seconds>', 'least time between blocks, if there is no genesis', wholeNumberFrom(0))
    .option('--epoch <blocks>', 'blocks between checkpoints (default: 30000)', wholeNumberFrom(1))
    .option('--no-gas-rules', 'before London, skip the gas rules that geth added in 1.10.4')
    .option('--from <block>', 'start at this checkpoint, and trust it', wholeNumberFrom(0))
    .option(
      '--threads <count>',
      'threads that recover sealers (default: one per core, up to 4)',
      wholeNumberFrom(1, 64),
    )
    .option('--timeout <seconds>', "time allowed for a node's reply", wholeNumberFrom(1, 3600), 30)
    .option('--retries <count>', 'times to repeat a failed request', wholeNumberFrom(0, 100), 5)
    .addOption(cryptoOption())
    .addOption(jsonOption())
}

/** The plan that the options describe, with what the user should know of its rules. */
export async function planAudit(options: ChainOptions): Promise<{ plan: AuditPlan; notices: Notice[] }> {
  const { period, epoch, gasRules, from, to, crypto } = options
  if (options.client && options.genesis === undefined)
    throw new QuorateError('bad-options', '--client says how to read a genesis, so it needs --genesis')
  const genesis =
    options.genesis === undefined
      ? undefined
      : (await import('../../clique/genesis-file.js')).readGenesisFile(options.genesis, options.client)
  const notices: Notice[] = (genesis?.findings ?? [])
    .filter(({ severity }) => severity === 'error')
    .map(({ code, message }) => ({ code, message }))
  if (!genesis && period === undefined) {
    notices.push({
      code: 'period-unchecked',
      message: 'Neither --genesis nor --period was given, so the time between blocks was not checked.',
    })
  }
  const plan = {
    rules: { ...(genesis?.rules ?? { period: period ?? 0, epoch }), gasRules },
    genesis,
    from,
    to,
    bodies: options.bodies === true,
    crypto,
    threads: options.threads ?? Math.min(maxDefaultThreads, availableParallelism()),
    rpc: { timeoutMs: options.timeout * 1000, retries: options.retries },
  }
  return { plan, notices }
}
