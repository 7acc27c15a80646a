import type { ConsensusEngine, EngineFactory } from '@quorate/engine-api'
import type { CliqueEngineOptions } from './engine.js'
import { keyFile } from './key-file.js'
import type { CliqueTypes } from './types.js'

/** An `EngineFactory` that can also make an engine for headers alone. */
export interface CliqueFactory extends EngineFactory<CliqueTypes> {
  create(config: unknown, options?: CliqueEngineOptions): Promise<ConsensusEngine<CliqueTypes>>
}

/** EIP-225 as a consensus engine. Its parts load on first use, so the plain rules do not pay for them. */
export const clique: CliqueFactory = {
  name: 'clique',
  traits: { finality: false, tolerates: [1, 2], unweighted: true },
  keyFile,
  create: async (config, options) => (await import('./engine.js')).createEngine(config, options),
  devnet: async (options) => (await import('./devnet.js')).createDevnet(options),
}
