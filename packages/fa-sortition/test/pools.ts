/** A pool id that sorts as its number does. */
export const poolId = (index) => index.toString(16).padStart(56, '0')

/** Pools with these stakes, and ids in the same order. */
export const poolsOf = (stakes) =>
  stakes.map((stake, index) => ({ poolId: poolId(index), stake: BigInt(stake) }))

/** A few large pools and a long tail of small ones. */
export const taperedPools = (count) =>
  poolsOf(Array.from({ length: count }, (_, index) => 10n ** 12n / BigInt(index + 4) ** 2n))
