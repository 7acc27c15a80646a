import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Crypto } from '@quorate/engine-api'
import { type Command, Option } from 'commander'
import { fileError, replaceFile } from '../cli/files.js'
import { example, jsonOption, wholeNumberFrom } from '../cli/options.js'
import { printResult } from '../cli/output.js'
import { progressBar } from '../cli/progress.js'
import type { Failure } from '../fuzz/campaign.js'

interface FuzzOptions {
  readonly engine: string
  readonly seeds: number
  readonly seed: number
  readonly crypto: Crypto
  readonly out: string
  readonly maxFailures: number
  readonly threads?: number
  readonly timeout: number
  readonly shrink: boolean
  readonly json?: boolean
}

/** Writes a failure's scenario into `folder`, and gives the file's path. */
async function save({ seed, scenario, violation }: Failure, engine: string, folder: string): Promise<string> {
  const { formatScenario } = await import('../scenario/write.js')
  const path = join(folder, `${engine.replace(/[^\w-]/g, '_')}-${seed}.yaml`)
  try {
    mkdirSync(folder, { recursive: true })
  } catch (error) {
    throw fileError('create', folder, error)
  }
  const description = `${violation.code}: ${violation.detail}`
  replaceFile({ path, content: formatScenario({ version: 1, description, ...scenario }) })
  return path
}

async function fuzz(options: FuzzOptions): Promise<void> {
  const [{ engineNames, loadEngine }, { runCampaign }] = await Promise.all([
    import('../engines.js'),
    import('../fuzz/campaign.js'),
  ])
  const factory = await loadEngine(options.engine)
  const bar = progressBar(factory.name)
  const outcome = await runCampaign({
    ...options,
    factory,
    firstSeed: options.seed,
    timeoutMs: 1000 * options.timeout,
    onProgress: bar.show,
  }).finally(bar.clear)
  const failures = await Promise.all(
    outcome.failures.map(async (failure) => ({
      seed: failure.seed,
      ...failure.violation,
      file: await save(failure, factory.name, options.out),
    })),
  )
  const flag = engineNames.includes(options.engine) ? '' : ` --engine ${options.engine}`
  const { seeds } = outcome
  const last = options.seed + seeds - 1
  printResult(options, { engine: factory.name, firstSeed: options.seed, seeds, failures }, () => [
    ...failures.flatMap(({ seed, code, detail, file }) => [
      `Seed ${seed}: ${code}: ${detail}`,
      `  quorate replay ${file}${flag}`,
    ]),
    `${factory.name}: ${seeds - failures.length} of ${seeds} seeds passed (${options.seed} to ${last}).`,
  ])
  if (failures.length > 0) process.exitCode = 1
}

export function define(command: Command): void {
  command
    .requiredOption('--engine <name|module>', 'the engine to search')
    .option('--seeds <count>', 'how many seeds to try', wholeNumberFrom(1, 1e9), 100)
    .option('--seed <first>', 'the first seed', wholeNumberFrom(0, 2 ** 52), 1)
    .addOption(
      new Option('--crypto <back-end>', 'signature back end; an engine with no modelled one signs for real')
        .choices(['fast', 'portable', 'modelled'])
        .default('modelled'),
    )
    .option('--out <folder>', 'where the scenarios of failures go', 'fuzz-failures')
    .option('--max-failures <count>', 'stop after this many', wholeNumberFrom(1), 5)
    .option(
      '--threads <count>',
      'how many seeds run at once (default: one per core)',
      wholeNumberFrom(1, 256),
    )
    .option('--timeout <seconds>', 'how long a seed may take', wholeNumberFrom(1, 86_400), 120)
    .option('--no-shrink', 'keep failures as they were drawn')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      example('fuzz --engine admission --seeds 2000', 'fuzz --engine ./my-engine.js --seed 500'),
    )
    .action(fuzz)
}
