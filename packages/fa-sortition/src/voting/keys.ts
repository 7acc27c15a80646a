import { type Bls, possessionCheck } from '@quorate/praos/bls'
import type { KeyedPool, Pool } from '@quorate/praos/stake'

/** A pool as a committee needs it. */
export interface ProvenPool extends Pool {
  /**
   * Its public key, only if its proof of possession has been verified: an unproven key can be chosen to cancel
   * others and forge a certificate. A pool without one keeps its place and cannot vote.
   */
  readonly provenKey?: Uint8Array
}

/** Verifies every pool's proof of possession in one batch. Keep the result: a key needs proving only once. */
export function proveKeys(bls: Bls, pools: readonly KeyedPool[]): ProvenPool[] {
  const keys = pools.flatMap(({ key }) => key ?? [])
  const answers = bls.verify(keys.map(({ publicKey, proof }) => possessionCheck(publicKey, proof)))
  const proven = new Set(keys.filter((_key, index) => answers[index]))
  return pools.map(({ poolId, stake, key }) => ({
    poolId,
    stake,
    provenKey: key && proven.has(key) ? key.publicKey : undefined,
  }))
}
