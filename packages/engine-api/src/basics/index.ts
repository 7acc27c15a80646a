export {
  compareBytes,
  decodeUint64,
  encodeUint64,
  equalBytes,
  packList,
  unpackList,
  viewOf,
} from './bytes.js'
export { assert, present, QuorateError, unwrap } from './errors.js'
export { digestId, fromId, type Id, toId } from './id.js'
export { oncePer } from './once.js'
export { deriveSeed, type Random, seededRandom } from './random.js'
export { Recent } from './recent.js'
export {
  type Accepted,
  accept,
  type Check,
  early,
  invalid,
  type Refusal,
  stale,
  type Verdict,
} from './verdict.js'

/** Which back end does the arithmetic. `modelled` is insecure, and for simulations only. */
export type Crypto = 'fast' | 'portable' | 'modelled'
