import { parseSettings, settingsObject, unknownMethod } from '@quorate/engine-api/settings'
import * as v from 'valibot'
import { stakeAmount } from '../ledger/settings.js'

/** What an operator wants done with the pool's entry. */
export interface Command {
  /** `rotate` registers a new voting key, `renew` the same one again, and `drop` none. */
  readonly key?: 'rotate' | 'renew' | 'drop'
  readonly stake?: bigint
}

const noParams = settingsObject({})

const commands = new Map<string, [v.GenericSchema<unknown, Command>, Command['key']?]>([
  ['pool_register', [settingsObject({ stake: v.optional(stakeAmount) }), 'rotate']],
  ['stake_set', [settingsObject({ stake: stakeAmount })]],
  ['key_rotate', [noParams, 'rotate']],
  ['key_renew', [noParams, 'renew']],
  ['key_drop', [noParams, 'drop']],
])

export function parseCommand(method: string, params: unknown): Command {
  const [schema, key] = commands.get(method) ?? []
  if (!schema) throw unknownMethod(method, [...commands.keys()])
  return { ...parseSettings(schema, params ?? {}, 'bad-params'), key }
}
