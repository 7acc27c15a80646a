export { type Bls, deriveSecretKey, loadBls, possessionTag, type Signer } from '@quorate/praos/bls'
export { faSortition } from './engine/factory.js'
export * from './planner/index.js'
export { type Candidacy, countSeats, seatCounter } from './sortition/seats.js'
export { type Split, splitCommittee } from './sortition/split.js'
export { screenCertificate, verifyCertificate, type WeighedCertificate } from './voting/certificate.js'
export { Collector } from './voting/collector.js'
export { Committee, type CommitteeOptions } from './voting/committee.js'
export {
  type Certificate,
  decodeCertificate,
  decodeVote,
  encodeCertificate,
  encodeVote,
  type Motion,
  type Vote,
} from './voting/format.js'
export { type ProvenPool, proveKeys } from './voting/keys.js'
export { screenVote, verifyVote, type WeighedVote } from './voting/vote.js'
export { type Draw, PoolVoter } from './voting/voter.js'
