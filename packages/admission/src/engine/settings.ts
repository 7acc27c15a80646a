import { hexToBytes } from '@noble/hashes/utils.js'
import { equalBytes } from '@quorate/engine-api/basics'
import { amount, hexDigits, parseSettings, settingsObject, wholeNumber } from '@quorate/engine-api/settings'
import * as v from 'valibot'
import { createGenesis, type Genesis, parameterRanges } from '../chain/genesis.js'
import { maxRoster, maxWeight } from '../committee.js'
import { isStrongKey, seedBytes } from '../crypto/ed25519.js'

const weight = v.pipe(
  amount,
  v.check(
    (value) => value >= 1n && value <= maxWeight,
    (issue) => `expected a weight from 1 to ${maxWeight}, got ${issue.received}`,
  ),
)

const publicKey = v.pipe(
  hexDigits(32),
  v.transform((hex) => hexToBytes(hex)),
  v.check((key) => isStrongKey(key), 'expected a strong, canonical Ed25519 public key'),
)

const validators = v.pipe(
  v.array(settingsObject({ publicKey, weight })),
  v.minLength(1),
  v.maxLength(maxRoster),
  v.checkItems(
    (item, index, all) => all.findIndex((other) => equalBytes(other.publicKey, item.publicKey)) === index,
    'its key is listed twice',
  ),
)

const settings = settingsObject({
  chainId: wholeNumber(...parameterRanges.chainId),
  startMs: wholeNumber(...parameterRanges.startMs),
  blockMs: wholeNumber(...parameterRanges.blockMs),
  timeoutMs: v.optional(wholeNumber(...parameterRanges.timeoutMs), 1000),
  maxPayloadBytes: v.optional(wholeNumber(...parameterRanges.maxPayloadBytes), 2 * 2 ** 20),
  seats: v.optional(wholeNumber(...parameterRanges.seats), maxRoster),
  newcomerWeight: weight,
  validators,
})

const keys = settingsObject({ seed: hexDigits(seedBytes) })

/** The genesis that a network file's settings describe. */
export function genesisOfSettings(config: unknown): Genesis {
  const { validators: roster, ...parameters } = parseSettings(settings, config)
  return createGenesis(parameters, roster)
}

export function seedOfKeys(value: unknown): Uint8Array {
  // A value that is no object is left out, since the error would show it and it may be the secret itself.
  return hexToBytes(parseSettings(keys, typeof value === 'object' ? value : {}, 'bad-keys').seed)
}
