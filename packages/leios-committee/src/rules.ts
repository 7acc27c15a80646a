// The plain functions, which need no node. `@quorate/leios-committee/rules` loads them without the engine.
export { type Bls, deriveSecretKey, loadBls, type Signer } from '@quorate/praos/bls'
export { type Fraction, fraction } from '@quorate/praos/exact'
export { type KeyedPool, type PoolId, parsePoolId, type RegisteredKey } from '@quorate/praos/stake'
export { type Assessment, assessCommittee } from './assessment.js'
export {
  type Announcing,
  type CardanoBlock,
  cardanoHash,
  decodeCardanoBlock,
  verifyCertificateFor,
  verifyCertifyingBlock,
} from './block.js'
export {
  type Certificate,
  decodeCertificate,
  encodeCertificate,
  type Support,
  screenCertificate,
  verifyCertificate,
} from './certificate.js'
export { VoteCollector } from './collector.js'
export {
  type Committee,
  type CommitteeOptions,
  explainKeyless,
  type KeylessReason,
  type KeyRules,
  type KeyState,
  maxSeats,
  type Seat,
  selectCommittee,
} from './committee.js'
export {
  advanceEpoch,
  committeeOf,
  createKeyRegistry,
  type KeyRegistry,
  type Registration,
  registerPools,
  updateParameters,
  updateStake,
} from './engine/registry.js'
export { activationEpochs, type Finding, isAfterSnapshot } from './findings.js'
export { decodeKeyFile, encodeKeyFile, type KeyFile, type KeyFileKind } from './key-file.js'
export { type BlsKey, judgeProofs, type ProofStatus, proveKey, verifyKey } from './keys.js'
export {
  certificateGapSlots,
  decodeParameterUpdate,
  type KesSchedule,
  mainnetMaxKeyAgeEpochs,
  maxKeyAgeEpochs,
  type ParameterUpdate,
  type Timing,
} from './parameters.js'
export {
  decodePoolRegistration,
  encodePoolRegistration,
  type PoolParams,
  type Relay,
} from './pool-registration.js'
export { type Profile, profileNames, voteMessage } from './profile.js'
export type { LeiosRefusal, LeiosVerdict } from './refusal.js'
export { findStanding, type Standing } from './standing.js'
export {
  type DecodeOptions,
  decodeVote,
  decodeVotes,
  encodeVote,
  screenVote,
  signVote,
  type Vote,
  verifyVote,
  type WeighedVote,
} from './vote.js'
