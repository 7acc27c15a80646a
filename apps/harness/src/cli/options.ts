import { InvalidArgumentError, Option } from 'commander'

/** `--json`, the same on every command. */
export function jsonOption(): Option {
  return new Option('--json', 'print one JSON value on standard output')
}

/** `--crypto`. Only simulations may offer the modelled back end. */
export function cryptoOption({ simulated = false } = {}): Option {
  return new Option('--crypto <back-end>', 'signature back end (default: fast where installed)').choices(
    simulated ? ['fast', 'portable', 'modelled'] : ['fast', 'portable'],
  )
}

/** A parser for an option or argument that is a whole number from `min` to `max`. */
export function wholeNumberFrom(
  min: number,
  max: number = Number.MAX_SAFE_INTEGER,
): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN
    if (value >= min && value <= max) return value
    throw new InvalidArgumentError(
      `Expected a whole number ${max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`}.`,
    )
  }
}

/** The closing section of a command's help, for `addHelpText('after', ...)`. */
export function example(...calls: readonly string[]): string {
  return `\nExample:\n${calls.map((call) => `  quorate ${call}`).join('\n')}`
}
