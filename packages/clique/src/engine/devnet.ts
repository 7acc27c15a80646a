import type { Devnet, DevnetOptions } from '@quorate/engine-api'
import { deriveSeed, toId } from '@quorate/engine-api/basics'
import { loadBackend } from '../crypto/backend.js'
import { ascending } from '../header/extra-data.js'
import { createSealer } from '../header/seal.js'
import { readSettings } from './settings.js'
import type { CliqueTypes } from './types.js'

/** Timestamps are whole seconds, so faster blocks need period 0 and a pace that the sealers keep. */
function timing(blockMs: number): { period: number; paceMs?: number; outOfTurnDelayMs?: number } {
  if (blockMs >= 1000) return { period: Math.round(blockMs / 1000) }
  const paceMs = Math.max(1, Math.round(blockMs))
  return { period: 0, paceMs, outOfTurnDelayMs: Math.min(500, paceMs) }
}

export async function createDevnet(options: DevnetOptions): Promise<Devnet<CliqueTypes>> {
  const { seed, stakes, startMs, blockMs = 5000 } = options
  const backend = await loadBackend(options.crypto)
  const keys = stakes.map((_stake, index) => ({ secretKey: toId(deriveSeed(seed, `clique/${index}`)) }))
  const signers = keys
    .filter((_key, index) => stakes[index] !== 0n)
    .map(({ secretKey }) => createSealer(backend, secretKey).address)
  const config = {
    chainId: 1337,
    ...timing(blockMs),
    // Short enough to see checkpoints, and long enough for every signer to vote several times in between.
    epoch: Math.max(50, 4 * stakes.length),
    londonBlock: 0,
    ties: 'eip-3436',
    timestamp: Math.floor(startMs / 1000),
    signers: ascending(signers),
    ...options.settings,
  }
  readSettings(config)
  const unequal = new Set(stakes.filter((stake) => stake > 0n)).size > 1
  return { config, keys, remarks: unequal ? ['Clique has no stake: every signer counts the same.'] : [] }
}
