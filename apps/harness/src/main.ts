import { createRequire } from 'node:module'
import { type CommandModule, commands } from './cli/catalogue.js'
import { reportFailure } from './cli/failure.js'

// Importing a CommonJS package makes Node.js scan it for exports, which `--help` can do without.
const { Command, CommanderError }: typeof import('commander') = createRequire(import.meta.url)('commander')

/** The admission spec joins its command names with a hyphen: `admission-request`. */
function splitSpelling([first = '', ...rest]: readonly string[]): string[] {
  if (first === 'help') return [...splitSpelling(rest), '--help']
  return [...first.split(/(?<=^admission)-/).filter(Boolean), ...rest]
}

async function main(words: readonly string[]): Promise<void> {
  const program = new Command('quorate')
    .description('Simulate, compare, run and audit consensus engines.')
    .helpCommand(false)
    .exitOverride()
    .addHelpText(
      'after',
      '\nExample:\n  quorate compare --nodes 9 --duration 15m\n\nExit codes: 0 fine, 1 checked and found wrong, 2 unusable input or call.',
    )
  for (const { name, summary, load } of commands) {
    const command = program.command(name).description(summary)
    if (name === words[0]) ((await load()) satisfies CommandModule).define(command)
  }
  await program.parseAsync(words, { from: 'user' })
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') reportFailure(error)
})

main(splitSpelling(process.argv.slice(2))).catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2
  else reportFailure(error)
})
