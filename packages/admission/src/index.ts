export { admission } from './engine/factory.js'
export type { AdmissionKeys, AdmissionTypes, ChainStatus, ReplicaStatus } from './engine/types.js'
export * from './protocol.js'
