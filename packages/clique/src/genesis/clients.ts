// Where geth and Besu spell a genesis differently.
import { defaultEpoch } from '../rules/config.js'
import type { Section } from './section.js'

/** A client whose genesis files are known. */
export type Client = 'geth' | 'besu'

/** Each client ignores the other's keys without a word. */
export const dialects = {
  geth: { title: 'geth', period: 'period', epoch: 'epoch', defaultPeriod: 0 },
  besu: { title: 'Besu', period: 'blockperiodseconds', epoch: 'epochlength', defaultPeriod: 15 },
} as const

/** The forks that geth wants in this order, with none left out, up to the last that Clique supports. */
export const forkKeys: readonly string[] = [
  'homesteadBlock',
  'eip150Block',
  'eip155Block',
  'eip158Block',
  'byzantiumBlock',
  'constantinopleBlock',
  'petersburgBlock',
  'istanbulBlock',
  'berlinBlock',
  'londonBlock',
]

/** The clients that find a key of their own under `config.clique`. */
export function clientsOf(clique: Section): Client[] {
  return (['geth', 'besu'] as const).filter((client) =>
    clique.keys.some((key) => key === dialects[client].period || key === dialects[client].epoch),
  )
}

/** The period and the epoch that a client would run with. */
export function timingOf(clique: Section, client: Client): { period: number; epoch: number } {
  const { period, epoch, defaultPeriod } = dialects[client]
  return { period: clique.count(period) ?? defaultPeriod, epoch: clique.count(epoch) || defaultEpoch }
}
