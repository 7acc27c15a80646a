export * from './basics/index.js'
export { type Application, orderedLog, type Work } from './chain/application.js'
export type { Chain, Entry, Header, Payload, Types } from './chain/model.js'
export { decodePayload, emptyPayload, encodePayload, maxPayloadTransactions } from './chain/payload.js'
export {
  decodeTransaction,
  encodeTransaction,
  maxTransactionBytes,
  maxTransactionLifetimeMs,
  type Transaction,
} from './chain/transaction.js'
export type {
  ConsensusEngine,
  Devnet,
  DevnetOptions,
  EngineFactory,
  KeyFile,
  StartOptions,
  Traits,
  Wire,
} from './engine.js'
export type { Applied, Changes, Host, NodeEvent, Peer, Relay, Write } from './node/host.js'
export type { Duty, Effect, Input, Replica, Step, Tally } from './replica.js'
