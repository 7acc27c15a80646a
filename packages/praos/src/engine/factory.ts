import type { ConsensusEngine, EngineFactory } from '@quorate/engine-api'
import type { Crypto } from '@quorate/engine-api/basics'
import { loadBls } from '../bls/index.js'
import { checkGenesisKeys, type Network } from '../ledger/network.js'
import { makeDevnet } from './devnet.js'
import { PraosEngine } from './engine.js'
import { openNetwork } from './open.js'
import type { Parts, PraosTypes, Protocol } from './protocol.js'

/** A factory whose engines also show their `network`, from which a `Member` can be made. */
export interface PraosFactory<P extends Parts> extends EngineFactory<PraosTypes<P>> {
  create(
    config: unknown,
    options?: { readonly crypto?: Crypto },
  ): Promise<ConsensusEngine<PraosTypes<P>> & { readonly network: Network<P['settings']> }>
}

/** The engine that runs a protocol on the Praos base. */
export function praosFactory<P extends Parts>(protocol: Protocol<P>): PraosFactory<P> {
  return {
    name: protocol.name,
    traits: protocol.traits,
    async create(config, { crypto } = {}) {
      const network = openNetwork(protocol, config, await loadBls(crypto))
      checkGenesisKeys(network)
      return new PraosEngine(network, await protocol.rules(network))
    },
    devnet: (options) => makeDevnet(protocol, options),
  }
}
