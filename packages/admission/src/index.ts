export { admission } from './engine/factory.js'
export type { AdmissionKeys, AdmissionTypes } from './engine/types.js'
export * from './protocol.js'
