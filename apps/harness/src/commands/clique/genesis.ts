import type { Client, Genesis } from '@quorate/clique/genesis'
import { QuorateError } from '@quorate/engine-api/basics'
import { type Command, InvalidArgumentError, Option } from 'commander'
import { createFiles } from '../../cli/files.js'
import { example, jsonOption, wholeNumberFrom } from '../../cli/options.js'
import { printRemark, printResult, toJson } from '../../cli/output.js'

type Balance = readonly [address: string, balance: bigint]

interface GenesisOptions {
  readonly signer?: string[]
  readonly chainId?: number
  readonly period?: number
  readonly epoch?: number
  readonly gasLimit?: number
  readonly timestamp?: number
  readonly fund?: Balance[]
  readonly client?: Client | 'both'
  readonly out?: string
  readonly json?: boolean
}

const defaultPeriod = 15

function addSigners(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,;]+/).filter(Boolean)]
}

function addBalance(text: string, earlier: Balance[] = []): Balance[] {
  const [, address, wei] = /^\s*(\w+)\s*=\s*(\d+|0x[0-9a-f]+)\s*$/i.exec(text) ?? []
  if (!address || !wei) throw new InvalidArgumentError('Expected ADDRESS=WEI, with a whole number of wei.')
  return [...earlier, [address, BigInt(wei)]]
}

async function report(genesis: Genesis, options: GenesisOptions): Promise<void> {
  const { client, chainId, rules, signers, findings } = genesis
  const { hash, stateRoot } = await genesis.header()
  const valid = findings.every(({ severity }) => severity !== 'error')
  const { period, epoch } = rules
  printResult(options, { valid, client, chainId, period, epoch, hash, stateRoot, signers, findings }, () => [
    `${valid ? 'Valid' : 'Invalid'} genesis for ${client}: chain ${chainId ?? 'with no id'}, period ${period} s, epoch ${epoch}`,
    `Hash        ${hash}`,
    `State root  ${stateRoot}`,
    ...signers.map((signer) => `Signer      ${signer}`),
    ...findings.map(({ severity, code, message }) => `${severity} (${code}): ${message}`),
  ])
  if (!valid) process.exitCode = 1
}

async function check(file: string, options: GenesisOptions): Promise<void> {
  const { client, json: _json, ...writing } = options
  if (Object.keys(writing).length > 0) {
    throw new QuorateError(
      'bad-options',
      'give a file to check, or the options of a new genesis with --out, but not both',
    )
  }
  const { readGenesisFile } = await import('../../clique/genesis-file.js')
  if (client !== 'both') return report(readGenesisFile(file, client), options)
  const [geth, besu] = [readGenesisFile(file, 'geth'), readGenesisFile(file, 'besu')]
  return report(
    {
      ...geth,
      findings: [...geth.findings, ...besu.findings.filter(({ severity }) => severity === 'error')],
    },
    options,
  )
}

async function write(options: GenesisOptions): Promise<void> {
  const {
    signer: signers,
    chainId,
    period = defaultPeriod,
    epoch,
    gasLimit,
    timestamp,
    fund,
    client,
    out,
  } = options
  if (!signers || chainId === undefined) {
    throw new QuorateError(
      'bad-options',
      'give a genesis file to check, or --signer and --chain-id to write one',
    )
  }
  const { readGenesis, writeGenesis } = await import('@quorate/clique/genesis')
  const json = writeGenesis({
    client: client ?? (period === 0 ? 'geth' : 'both'),
    chainId,
    period,
    epoch,
    signers,
    timestamp,
    gasLimit: gasLimit === undefined ? undefined : BigInt(gasLimit),
    balances: fund,
  })
  const genesis = readGenesis(json)
  if (out === undefined) {
    for (const { code, message } of genesis.findings) printRemark(`warning (${code}): ${message}`)
    return printResult({ json: true }, json, () => [])
  }
  createFiles([{ path: out, content: `${toJson(json, 2)}\n` }])
  return report(genesis, options)
}

export function defineGenesis(command: Command): void {
  command
    .description('check a genesis.json and give its hash, or write one for geth and Besu')
    .argument('[file]', 'the genesis to check')
    .addOption(
      new Option(
        '--client <name>',
        "whom it is for (default: both when writing; the file's own when checking)",
      ).choices(['geth', 'besu', 'both']),
    )
    .option('--signer <addresses>', 'first signers; repeat it, or separate them with commas', addSigners)
    .option('--chain-id <id>', "the new chain's id", wholeNumberFrom(1))
    .option('--period <seconds>', `least time between blocks (default: ${defaultPeriod})`, wholeNumberFrom(0))
    .option('--epoch <blocks>', 'blocks between checkpoints (default: 30000)', wholeNumberFrom(1))
    .option('--gas-limit <gas>', "block 0's gas limit (default: 30000000)", wholeNumberFrom(5000))
    .option('--timestamp <seconds>', "block 0's time (default: 0)", wholeNumberFrom(0))
    .option('--fund <address=wei>', 'a first balance; repeat it for more', addBalance)
    .option('--out <file>', 'write to this new file (default: standard output)')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      example(
        'clique genesis genesis.json --client besu',
        'clique genesis --chain-id 4242 --period 5 --signer 0x7e5f4552091a69125d5dfcb7b8c2659029395bdf --out genesis.json',
      ),
    )
    .action((file: string | undefined, options: GenesisOptions) =>
      file === undefined ? write(options) : check(file, options),
    )
}
