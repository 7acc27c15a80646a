export { isPoolId, type PoolId, parsePoolId, poolIdToBech32 } from './pool-id.js'
export {
  byRank,
  checkPools,
  type KeyedPool,
  maxStake,
  type Pool,
  type RegisteredKey,
  rankPools,
  totalStake,
} from './pools.js'
export {
  type Amendments,
  advanceRegistry,
  amendRegistry,
  keyStamp,
  latestPool,
  openRegistry,
  type Registry,
  type StakeSnapshot,
  takeSnapshot,
} from './registry.js'
