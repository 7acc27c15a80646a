import { parseSettings } from '@quorate/engine-api/settings'
import { type Bls, possessionTag } from '../bls/index.js'
import { describeNetwork, type Network } from '../ledger/network.js'
import type { Parts, Protocol } from './protocol.js'

/** Reads a protocol's settings from JSON, or throws a `SettingsError`. */
export function openNetwork<P extends Parts>(
  protocol: Protocol<P>,
  config: unknown,
  bls: Bls,
): Network<P['settings']> {
  const settings = parseSettings(protocol.settings, config)
  return describeNetwork(protocol.name, settings, bls, protocol.possessionTag?.(settings) ?? possessionTag)
}
