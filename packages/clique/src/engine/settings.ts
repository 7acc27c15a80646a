import {
  amount,
  hexDigits,
  parseSettings,
  SettingsError,
  settingsObject,
  wholeNumber,
} from '@quorate/engine-api/settings'
import * as v from 'valibot'
import { defaultEpoch } from '../rules/config.js'

const maxDelayMs = 60_000

const schema = settingsObject({
  period: wholeNumber(0),
  epoch: v.optional(wholeNumber(1), defaultEpoch),
  periodChanges: v.optional(v.array(settingsObject({ block: wholeNumber(0), period: wholeNumber(0) }))),
  londonBlock: v.optional(
    v.union([wholeNumber(0), v.literal('never')], 'expected a block number or "never"'),
  ),
  shanghaiTime: v.optional(wholeNumber(0)),
  cancunTime: v.optional(wholeNumber(0)),
  terminalTotalDifficulty: v.optional(amount),
  gasRules: v.optional(v.boolean()),
  chainId: v.optional(wholeNumber(1), 1337),
  ties: v.optional(v.picklist(['eip-3436', 'first-seen']), 'eip-3436'),
  outOfTurnDelayMs: v.optional(wholeNumber(1, maxDelayMs), 500),
  paceMs: v.optional(wholeNumber(1, maxDelayMs)),
  signers: v.optional(v.pipe(v.array(hexDigits(20)), v.minLength(1), v.maxLength(50_000))),
  timestamp: v.optional(wholeNumber(0, 2 ** 42)),
  gasLimit: v.optional(wholeNumber(5000)),
  checkpoint: v.optional(
    v.pipe(v.string(), v.regex(/^0x([0-9a-fA-F]{2})+$/, "expected 0x and a header's RLP in hex")),
  ),
})

export type Settings = v.InferOutput<typeof schema>

export function readSettings(config: unknown): Settings {
  const settings = parseSettings(schema, config)
  if (settings.checkpoint === undefined && settings.signers === undefined) {
    throw new SettingsError(
      'bad-settings',
      ['signers'],
      'is missing; give the first signers, or a header as checkpoint',
    )
  }
  const clash = (['signers', 'timestamp', 'gasLimit'] as const).find((key) => settings[key] !== undefined)
  if (settings.checkpoint !== undefined && clash) {
    throw new SettingsError('bad-settings', [clash], 'cannot be given with checkpoint, which has its own')
  }
  return settings
}
