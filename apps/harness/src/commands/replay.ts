import type { Crypto, EngineFactory } from '@quorate/engine-api'
import { QuorateError } from '@quorate/engine-api/basics'
import type { RunResult } from '@quorate/engine-api/simulator'
import type { Command } from 'commander'
import { cryptoOption, example, jsonOption } from '../cli/options.js'
import { printResult } from '../cli/output.js'
import type { TraceOptions } from '../scenario/trace.js'

interface ReplayOptions extends TraceOptions {
  readonly engine?: string
  readonly crypto?: Crypto
  readonly json?: boolean
}

/** Scenarios get passed around, so one may name a built-in engine but never load a module. */
async function chooseEngine(given: string | undefined, named: string | undefined): Promise<EngineFactory> {
  const { engineNames, loadEngine } = await import('../engines.js')
  if (given !== undefined) return loadEngine(given)
  if (named !== undefined && engineNames.includes(named.toLowerCase())) return loadEngine(named)
  const cause = named === undefined ? 'names no engine' : `is for ${named}, which is not built in`
  throw new QuorateError(
    'unknown-engine',
    `the scenario ${cause}; pass --engine with a module or one of ${engineNames.join(', ')}`,
  )
}

function conclusion({
  engine,
  crypto,
  height,
  transactions,
  digest,
  remarks,
  ...found
}: RunResult): string[] {
  return [
    ...remarks,
    `${engine} (${crypto} signatures): the honest nodes agree on ${height} blocks with ${transactions} transactions.`,
    `Digest ${digest}`,
    ...found.outsideAssumptions.map(
      ({ code, excuse }) => `Outside the engine's assumptions: ${code}, since ${excuse}.`,
    ),
    ...found.violations.map(({ code, detail, stack }) => `Violation: ${code}: ${stack ?? detail}`),
    ...(found.violations.length === 0 ? ['No violations.'] : []),
  ]
}

async function replay(source: string, options: ReplayOptions): Promise<void> {
  const [{ openScenario }, { formatTrace, Trace }, { stageScenario }] = await Promise.all([
    import('../scenario/read.js'),
    import('../scenario/trace.js'),
    import('@quorate/engine-api/simulator'),
  ])
  const { scenario, locate } = openScenario(source)
  const factory = await chooseEngine(options.engine, scenario.engine)
  const trace = new Trace(options)
  const { net, durationMs, steps } = await stageScenario(factory, scenario, {
    crypto: options.crypto,
    observe: (observation) => trace.observe(observation),
  }).catch((error: unknown) => {
    throw locate(error, factory.name)
  })
  if (options.node !== undefined && !(Number(/^(0|[1-9]\d*)b?$/.exec(options.node)?.[1]) < net.keys.length)) {
    throw new QuorateError(
      'unknown-node',
      `--node: expected 0 to ${net.keys.length - 1} or a twin such as 2b, got ${options.node}`,
    )
  }
  trace.engine = net.engine
  const result = net.run(durationMs).result()
  const lines = trace.finish(steps, result)
  const { engine, crypto, height, digest, violations, outsideAssumptions } = result
  const failures = violations.map((violation) => ({ seed: net.seed, ...violation }))
  const heading = [scenario.name, scenario.description?.trim()].flatMap((text) => (text ? [text, ''] : []))
  printResult(
    options,
    { engine, crypto, seeds: 1, failures, outsideAssumptions, height, digest, trace: lines },
    () => [...heading, ...formatTrace(lines), '', ...conclusion(result)],
  )
  if (failures.length > 0) process.exitCode = 1
}

export function define(command: Command): void {
  command
    .argument('<scenario>', 'a YAML or JSON file, or the name of a shipped scenario')
    .option('--engine <name|module>', "the engine to run (default: the scenario's)")
    .addOption(cryptoOption({ simulated: true }))
    .option('--node <node>', 'trace one node only')
    .option('--verbose', 'trace every block, note and boost too')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      example('replay fuzz-failures/admission-17.yaml --verbose', 'replay clique-deadlock'),
    )
    .action(replay)
}
