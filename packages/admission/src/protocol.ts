// The plain functions, without the engine. An offline tool that imports this loads much less.
export {
  type Approval,
  decodeApproval,
  encodeApproval,
  signApproval,
  verifyApproval,
} from './authorization/approval.js'
export {
  assembleCertificate,
  type Certificate,
  decodeCertificate,
  encodeCertificate,
  verifyCertificate,
} from './authorization/certificate.js'
export type { Intent } from './authorization/intent.js'
export {
  decodeRequest,
  encodeRequest,
  type Request,
  type RequestKind,
  requestAdmission,
  requestRemoval,
  verifyRequest,
} from './authorization/request.js'
export { handoffOf } from './chain/certified.js'
export type { Change } from './chain/change.js'
export {
  createGenesis,
  decodeGenesis,
  encodeGenesis,
  type Genesis,
  type Parameters,
} from './chain/genesis.js'
export { decodeHandoff, followHandoff, type Handoff } from './chain/handoff.js'
export type { BlockHeader } from './chain/header.js'
export { encodeHistory, maxTransitions, readHistory } from './chain/history.js'
export { type ChainState, genesisState, type Member, type Membership } from './chain/membership.js'
export {
  type Committee,
  type Context,
  createContext,
  maxRoster,
  type Seat,
  type Validator,
} from './committee.js'
export { decodeFinality, type VoteCertificate, verifyFinality } from './consensus/finality.js'
export { decodeVote, type Vote, verifyVote } from './consensus/vote.js'
export type { SigningKey } from './crypto/backend.js'
export { type CryptoOptions, signingKey, verifySignature } from './crypto/ed25519.js'
export { validatorId } from './crypto/hash.js'
export { readSeed, sealVault, type VaultPurpose } from './keys/vault.js'
export type { Signed } from './quorum.js'
