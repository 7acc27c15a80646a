import { Argument, type Command, Option } from 'commander'
import { cryptoOption, example, jsonOption, wholeNumberFrom } from '../../cli/options.js'

/** An action takes its command's arguments in order, then its options. */
type Action = (...parameters: never[]) => unknown

interface Subcommand {
  readonly summary: string
  readonly example: string
  readonly declare: (command: Command) => Command
  /** Only the action that runs is loaded. */
  readonly load: () => Promise<Action>
}

/** The two files that everything else is authenticated against. */
function anchored(command: Command): Command {
  return command
    .argument('<genesis>', "the network's genesis.bin")
    .argument('<validators>', "the network's validators.bin")
    .addOption(cryptoOption())
}

function onRequest(command: Command): Command {
  return anchored(command).argument('<request>', 'a request, with its .handoffs file beside it')
}

function atHeight(command: Command): Command {
  return command.argument('<height>', 'of the block that is to include the change', wholeNumberFrom(1))
}

function requesting(command: Command): Command {
  return atHeight(command)
    .argument('<out>', 'the request to create; OUT.handoffs is created too')
    .argument('[source]', "a node's HOST:PORT, or an exported chain; height 1 needs neither")
}

function onNode(command: Command): Command {
  return command.addArgument(new Argument('[rpc]', "a node's RPC address").default('127.0.0.1:17331'))
}

function asOperator(command: Command): Command {
  return onNode(command).requiredOption('--token <file>', "the node's RPC token file")
}

const anchors = 'genesis.bin validators.bin'

const subcommands: Readonly<Record<string, Subcommand>> = {
  request: {
    summary: 'ask, as a candidate, to be admitted at a height',
    example: `${anchors} candidate.seed 300 request.bin 127.0.0.1:17331`,
    declare: (command) =>
      requesting(anchored(command).argument('<key>', "the candidate's raw seed or vault")),
    load: async () => (await import('./request.js')).askAdmission,
  },
  'request-removal': {
    summary: 'ask for a validator to be removed at a height',
    example: `${anchors} VALIDATOR 300 request.bin chain.bin`,
    declare: (command) =>
      requesting(anchored(command).argument('<validator>', 'its id or public key, in hex')),
    load: async () => (await import('./request.js')).askRemoval,
  },
  inspect: {
    summary: 'check a request, and show who has approved it',
    example: `${anchors} request.bin approval-0.bin`,
    declare: (command) => onRequest(command).argument('[approvals...]', 'the approvals so far'),
    load: async () => (await import('./approvals.js')).inspect,
  },
  approve: {
    summary: "approve a request with a validator's key and journal",
    example: `${anchors} request.bin validator-0.seed signing-0.bin approval-0.bin`,
    declare: (command) =>
      onRequest(command)
        .argument('<key>', "the validator's raw seed or consensus vault")
        .argument('<journal>', 'its signing journal, which a held or stopped node has released')
        .argument('<out>', 'the approval to create'),
    load: async () => (await import('./approve.js')).approve,
  },
  assemble: {
    summary: 'join approvals into a certificate',
    example: `${anchors} request.bin certificate.bin approval-0.bin approval-1.bin approval-2.bin`,
    declare: (command) =>
      onRequest(command)
        .argument('<out>', 'the certificate to create')
        .argument('<approvals...>', 'in any order'),
    load: async () => (await import('./approvals.js')).assemble,
  },
  verify: {
    summary: 'check a certificate offline',
    example: `${anchors} request.bin certificate.bin`,
    declare: (command) => onRequest(command).argument('<certificate>', 'the certificate to check'),
    load: async () => (await import('./verify.js')).verify,
  },
  submit: {
    summary: 'check a certificate and hand it to a node',
    example: `${anchors} request.bin certificate.bin 127.0.0.1:17331 --wait`,
    declare: (command) =>
      onNode(onRequest(command).argument('<certificate>', 'the certificate to submit')).option(
        '--wait',
        'wait until its height is final, and say whether that block includes it',
      ),
    load: async () => (await import('./submit.js')).submit,
  },
  status: {
    summary: "show a node's height, roster and hold",
    example: '127.0.0.1:17331',
    declare: onNode,
    load: async () => (await import('./node.js')).status,
  },
  hold: {
    summary: 'make a node wait at a height, and release its journal there',
    example: '300 127.0.0.1:17331 --token rpc-0.token --for 30m --wait',
    declare: (command) =>
      asOperator(atHeight(command))
        .option('--for <duration>', 'resume without a certificate this long from now, at most 24h', '30m')
        .option('--wait', 'return only once the node is held'),
    load: async () => (await import('./node.js')).hold,
  },
  resume: {
    summary: "end a node's hold now",
    example: '127.0.0.1:17331 --token rpc-0.token',
    declare: asOperator,
    load: async () => (await import('./node.js')).resume,
  },
  keygen: {
    summary: 'create a key',
    example: 'candidate.seed',
    declare: (command) =>
      command
        .argument('<out>', 'the key file to create')
        .option('--vault', 'encrypt it with a password from the prompt or standard input'),
    load: async () => (await import('./keys.js')).keygen,
  },
  vault: {
    summary: 'encrypt a key with a password from the prompt or standard input',
    example: 'validator-0.seed validator-0.vault',
    declare: (command) =>
      command
        .argument('<key>', 'a raw seed, or a vault whose own password is read first')
        .argument('<out>', 'the vault to create')
        .addOption(
          new Option('--purpose <purpose>', 'only a consensus vault can approve or run a node')
            .choices(['consensus', 'wallet'])
            .default('consensus'),
        ),
    load: async () => (await import('./keys.js')).vault,
  },
}

export function define(parent: Command): void {
  parent.configureHelp({ subcommandTerm: (command) => command.name() })
  parent.addHelpText('after', example(`admission inspect ${anchors} request.bin`))
  for (const [name, subcommand] of Object.entries(subcommands)) {
    subcommand
      .declare(parent.command(name).description(subcommand.summary))
      .addOption(jsonOption())
      .addHelpText('after', example(`admission ${name} ${subcommand.example}`))
      .action(async (...parameters) => {
        await (await subcommand.load())(...(parameters as never[]))
      })
  }
}
