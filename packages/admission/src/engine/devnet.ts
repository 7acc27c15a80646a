import { bytesToHex } from '@noble/hashes/utils.js'
import type { Devnet, DevnetOptions } from '@quorate/engine-api'
import { deriveSeed, QuorateError } from '@quorate/engine-api/basics'
import { encodeGenesis } from '../chain/genesis.js'
import { maxRoster } from '../committee.js'
import { signingKey } from '../crypto/ed25519.js'
import { u32 } from '../layout.js'
import { genesisOfSettings } from './settings.js'
import type { AdmissionTypes } from './types.js'

/** However short the blocks, a round must leave time for a proposal to be written to disk and to travel. */
const minTimeoutMs = 500

/** Every staked key that fits the roster is seated: a smaller committee would not tolerate a third of the stake. */
export function createDevnet({
  seed,
  stakes,
  startMs,
  blockMs = 5000,
  settings,
  crypto,
}: DevnetOptions): Devnet<AdmissionTypes> {
  const holders = stakes.map((stake, index) => ({
    stake,
    secret: deriveSeed(seed, `admission/key/${index}`),
  }))
  const staked = holders.filter(({ stake }) => stake > 0n)
  const founders = staked.slice(0, maxRoster)
  const [lightest] = founders.toSorted((left, right) => Number(left.stake - right.stake))
  if (!lightest) throw new QuorateError('bad-settings', 'stakes: expected at least one above zero')
  const config = {
    chainId: u32.read(deriveSeed(seed, 'admission/chain'), 0) || 1,
    startMs,
    blockMs,
    timeoutMs: Math.max(minTimeoutMs, Math.ceil(blockMs / 2)),
    seats: maxRoster,
    newcomerWeight: String(lightest.stake),
    validators: founders.map(({ stake, secret }) => ({
      publicKey: bytesToHex(signingKey(secret, { crypto }).publicKey),
      weight: String(stake),
    })),
    ...settings,
  }
  const files = encodeGenesis(genesisOfSettings(config))
  const left = staked.length - founders.length
  return {
    config,
    keys: holders.map(({ secret }) => ({ seed: bytesToHex(secret) })),
    files: { 'genesis.bin': files.genesis, 'validators.bin': files.validators },
    remarks:
      left > 0
        ? [`A roster holds ${maxRoster} validators, so the last ${left} staked keys only follow.`]
        : [],
  }
}
