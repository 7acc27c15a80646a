export type { Finding } from './check.js'
export type { Client } from './clients.js'
export { type Genesis, readGenesis } from './read.js'
export { type GenesisPlan, writeGenesis } from './write.js'
