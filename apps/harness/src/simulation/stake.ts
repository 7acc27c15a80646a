import { encodeUint64, present, seededRandom } from '@quorate/engine-api/basics'

/** Rank and stake in ada: a plateau of saturated pools, a long slope and a tail of dust, as on Cardano's mainnet. */
const landmarks: readonly (readonly [number, bigint])[] = [
  [0, 78_000_000n],
  [60, 70_000_000n],
  [200, 41_000_000n],
  [500, 12_000_000n],
  [700, 4_000_000n],
  [1000, 1_000_000n],
  [1250, 250_000n],
  [1500, 60_000n],
  [2000, 2500n],
  [2800, 1n],
]
const lovelacePerAda = 1_000_000n

/** 2,800 generated stakes in the shape of mainnet's, largest first. */
export function mainnetShapedStakes(): bigint[] {
  return landmarks.slice(1).flatMap(([lastRank, low], index) => {
    const [firstRank, high] = present(landmarks[index])
    const length = lastRank - firstRank
    return Array.from(
      { length },
      (_, step) => high * lovelacePerAda - ((high - low) * lovelacePerAda * BigInt(step)) / BigInt(length),
    )
  })
}

/** Draws `count` of the stakes without repeats, each with a chance in proportion to it. Largest first. */
export function drawStakes(stakes: readonly bigint[], count: number, seed: number): bigint[] {
  const descending = (one: bigint, other: bigint): number => Number(other - one)
  const random = seededRandom(encodeUint64(seed), 'stake')
  // Sorted, so that the order of a file's rows makes no difference.
  const left = stakes.toSorted(descending)
  let total = left.reduce((sum, stake) => sum + stake, 0n)
  const drawn = Array.from({ length: count }, () => {
    let point = (total * BigInt(random(2 ** 52))) >> 52n
    let index = 0
    for (; point >= present(left[index]); index++) point -= present(left[index])
    const stake = present(left.splice(index, 1)[0])
    total -= stake
    return stake
  })
  return drawn.sort(descending)
}
