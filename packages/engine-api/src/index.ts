export * from './basics/index.js'
export { type Application, orderedLog, type Work } from './chain/application.js'
export type { Place } from './chain/ledger.js'
export type { Chain, Entry, Header, Payload, Types } from './chain/model.js'
export { decodePayload, emptyPayload, encodePayload, maxPayloadTransactions } from './chain/payload.js'
export {
  decodeTransaction,
  encodeTransaction,
  maxTransactionBytes,
  maxTransactionLifetimeMs,
  type Transaction,
} from './chain/transaction.js'
export { type ChainReport, ChainVerifier, type VerifyOptions, verifyChain } from './chain/verify.js'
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
export { type Codec, createCodec, type Item, type Message } from './node/codec.js'
export type { Applied, Changes, Host, NodeEvent, Peer, Relay, Write } from './node/host.js'
export { type JournalContents, readJournalRecords, type Signed } from './node/journal.js'
export { defaultLimits, type Limits, maxMessageBytes } from './node/limits.js'
export { Node, type NodeOptions, type NodeStatus } from './node/node.js'
export { exportChain } from './node/store.js'
export type { Duty, Effect, Input, Replica, Step, Tally } from './replica.js'
