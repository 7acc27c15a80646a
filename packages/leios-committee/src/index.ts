export { type LeiosParts, leios } from './engine/index.js'
export * from './rules.js'
