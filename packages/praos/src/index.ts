export type { Command } from './engine/commands.js'
export { type PraosFactory, praosFactory } from './engine/factory.js'
export { Member, type PoolKeys } from './engine/member.js'
export type {
  DevnetBase,
  Parts,
  Plan,
  PraosChain,
  PraosEntry,
  PraosTypes,
  Protocol,
  Rules,
  Voter,
  VoterInput,
  VoterOptions,
} from './engine/protocol.js'
export type { Epoch, PoolRecord } from './ledger/epoch.js'
export { leaderThreshold } from './ledger/lottery.js'
export type { Network } from './ledger/network.js'
export {
  maxTransactionBytesLimit,
  type ParameterUpdate,
  type PraosSettings,
  parametersIn,
  parameterUpdates,
  praosSettings,
  share,
} from './ledger/settings.js'
export type { Ledger } from './ledger/state.js'
export { type BlobReference, blobId, encodeBlob } from './wire/blob.js'
export type { Block } from './wire/block.js'
export type { Change } from './wire/change.js'
export { frameNote } from './wire/frame.js'
