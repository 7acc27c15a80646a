export { type Fraction, formatPercent, fraction, parseFraction } from '@quorate/praos/exact'
export type { Pool } from '@quorate/praos/stake'
export { type PoolOdds, poolOdds } from './odds.js'
export {
  type Assumptions,
  planCommittees,
  type Recommendation,
  recommend,
  type SchemePlan,
  type SizePlan,
} from './plan.js'
export { judgeQuorum, type QuorumRange } from './quorum.js'
