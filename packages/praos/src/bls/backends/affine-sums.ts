// Adding two affine points takes three multiplications and an inversion, against a dozen multiplications in
// projective form. One inversion can serve any number of additions (Montgomery's trick), so long sums are
// taken in rounds of pairs.
import type { AffinePoint } from '@noble/curves/abstract/curve.js'
import type { WeierstrassPoint, WeierstrassPointCons } from '@noble/curves/abstract/weierstrass.js'
import { present } from '@quorate/engine-api/basics'

/** With fewer pairs in a round, the inversion costs more than it saves. */
const fewestPairs = 16

type Pair<F> = readonly [AffinePoint<F>, AffinePoint<F>]

function pairsOf<F>(points: readonly AffinePoint<F>[]): Pair<F>[] {
  return Array.from({ length: points.length >> 1 }, (_, index) => [
    present(points[2 * index]),
    present(points[2 * index + 1]),
  ])
}

function pairCount(lists: readonly (readonly unknown[])[]): number {
  return lists.reduce((count, list) => count + (list.length >> 1), 0)
}

function toAffine<F>(points: readonly WeierstrassPoint<F>[]): AffinePoint<F>[] {
  return points.filter((point) => !point.is0()).map((point) => point.toAffine())
}

function halve<F>(Point: WeierstrassPointCons<F>, lists: readonly AffinePoint<F>[][]): AffinePoint<F>[][] {
  const { Fp } = Point
  const pairs = lists.map(pairsOf)
  const runs = pairs
    .flat()
    .map(([left, right]) => (Fp.eql(left.x, right.x) ? Fp.ONE : Fp.sub(right.x, left.x)))
  const inverses = Fp.invertBatch(runs)
  let next = 0
  const add = ([left, right]: Pair<F>): AffinePoint<F>[] => {
    const inverse = present(inverses[next++])
    // Equal or opposite points have no chord.
    if (Fp.eql(left.x, right.x)) return toAffine([Point.fromAffine(left).add(Point.fromAffine(right))])
    const slope = Fp.mul(Fp.sub(right.y, left.y), inverse)
    const x = Fp.sub(Fp.sub(Fp.sqr(slope), left.x), right.x)
    return [{ x, y: Fp.sub(Fp.mul(slope, Fp.sub(left.x, x)), left.y) }]
  }
  return lists.map((list, index) =>
    present(pairs[index])
      .flatMap(add)
      .concat(list.length % 2 ? list.slice(-1) : []),
  )
}

/** The sum of each list. It is fastest for points that were decoded, which are affine already. */
export function sumEach<F>(
  Point: WeierstrassPointCons<F>,
  lists: WeierstrassPoint<F>[][],
): WeierstrassPoint<F>[] {
  const isAffine = ({ Z }: WeierstrassPoint<F>): boolean => Point.Fp.eql(Z, Point.Fp.ONE)
  let rest = lists
  if (pairCount(lists) >= fewestPairs && lists.every((list) => list.every(isAffine))) {
    let affine = lists.map(toAffine)
    while (pairCount(affine) >= fewestPairs) affine = halve(Point, affine)
    rest = affine.map((list) => list.map((point) => Point.fromAffine(point)))
  }
  return rest.map((list) =>
    list.length === 0 ? Point.ZERO : list.reduce((total, point) => total.add(point)),
  )
}
