import { spawnSync } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { vectorPath } from '../../../test-support/vectors.js'
import { bin, reportPeak } from '../../command.js'

/** Mainnet's stake at epoch 535 where the outside vectors are at hand, and otherwise generated stake of that shape. */
export const stake: { readonly args: readonly string[]; readonly label: string } = process.env.QUORATE_VECTORS
  ? { args: ['--stake', vectorPath('stake/mainnet-epoch-535.csv')], label: 'epoch 535' }
  : { args: [], label: 'generated stake' }

/** The time and peak memory of one whole `quorate run` on a fresh seed. Throws if it finds a violation. */
export function measureRun(args: readonly string[]): { ms: number; megabytes: number } {
  const call = ['run', ...args, '--seed', String(randomInt(2 ** 32))]
  const startMs = performance.now()
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', reportPeak, bin, ...call], {
    encoding: 'utf8',
  })
  const ms = performance.now() - startMs
  if (status !== 0) throw new Error(`quorate ${call.join(' ')} ended with ${status}:\n${stdout}${stderr}`)
  return { ms, megabytes: Number(stderr.trim().split('\n').at(-1)) / 1024 }
}
